package report

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolhone/internal/result"
)

var (
	update = flag.Bool("update", false, "rewrite the golden files")
	pages  = flag.String("pages", "", "write the test runs' HTML reports and comments into this folder, to look at")
)

const (
	applyBox = "- [ ] **Apply these 2 changes**"
	runURL   = "https://github.example/o/r/actions/runs/1"
)

func render(t testing.TB, run *result.Run, write func(io.Writer, *result.Run) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, run); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func terminal(o TerminalOptions) func(io.Writer, *result.Run) error {
	return func(w io.Writer, run *result.Run) error { return Terminal(w, run, o) }
}

func comment(run *result.Run) string {
	return Markdown(run, MarkdownOptions{ApplyBox: applyBox, RunURL: runURL})
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("%s differs; if this is right, run the test with -update:\n%s", path, got)
	}
}

func TestGolden(t *testing.T) {
	for name, run := range runs {
		t.Run(name, func(t *testing.T) {
			golden(t, name+".md", comment(run()))
			golden(t, name+".txt", render(t, run(), terminal(TerminalOptions{Width: 100})))
		})
	}
	golden(t, "regression.xml", render(t, regressionRun(), JUnit))
}

// look saves a run's pages if -pages asks for them.
func look(t *testing.T, name string, run *result.Run) {
	t.Helper()
	if *pages == "" {
		return
	}
	for ext, text := range map[string]string{".html": render(t, run, HTML), ".md": comment(run), ".svg": string(BadgeSVG(run))} {
		if err := os.WriteFile(filepath.Join(*pages, name+ext), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func BenchmarkThousandScenarios(b *testing.B) {
	run := largeRun(1000)
	for name, write := range map[string]func(io.Writer, *result.Run) error{
		"HTML": HTML, "JUnit": JUnit, "Terminal": terminal(TerminalOptions{Width: 100}),
		"Markdown": func(w io.Writer, run *result.Run) error { _, err := io.WriteString(w, comment(run)); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := write(io.Discard, run); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
