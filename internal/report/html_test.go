package report

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolhone/internal/result"
)

func TestEveryTrialOpensItsTranscript(t *testing.T) {
	for name, run := range runs {
		look(t, name, run())
	}
	run := regressionRun()
	run.Suites[0].Scenarios[4].Head.Trials[0].Calls[0].Canned = true
	page := render(t, run, HTML)
	ids := func(pattern string) (out []string) {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
			out = append(out, m[1])
		}
		return out
	}
	marks, transcripts := ids(`popovertarget="(\w+)"`), ids(`<div popover id="(\w+)"`)
	const want = 2*(15+4*5) + 2*5*5 // base and head, then the confirmation
	if !slices.Equal(marks, transcripts) || len(slices.Compact(marks)) != want {
		t.Errorf("%d marks open %d transcripts, want %d", len(marks), len(transcripts), want)
	}
	for _, text := range []string{"3 Trip to Lisbon", "id must be a number", "Result, canned", "failed: extra calls", "held out", "it quotes a prompt", "Avoid this"} {
		if !strings.Contains(parse(page).text, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	if strings.Contains(page, "url(") || strings.Contains(page, "@import") || strings.Contains(page, "%!") {
		t.Error("the page loads something, or has a formatting mistake")
	}
}

func TestChartPlacesTheInterval(t *testing.T) {
	run := measureRun()
	run.Suites[0].Summary.Interval = [2]float64{0.25, 0.6}
	if page := render(t, run, HTML); !strings.Contains(page, `style="left:25.0%;right:40.0%"></i><i class="point" style="left:40.0%"`) {
		t.Error("the interval of 25 to 60% around 40% is not drawn there")
	}
}

func TestMatrix(t *testing.T) {
	rows := confusions(&measureRun().Suites[0])
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(row.expected, " ", row.called, " ", row.stray))
	}
	want := []string{
		"find_notes map[list_notes:5] map[list_notes:5]",
		"read_note map[list_notes:2 read_note:5] map[list_notes:2]",
		"create_note map[add_note:4 create_note:1] map[add_note:4]",
		"tag_note map[tag_note:5] map[]",
		"list_notes map[list_notes:5] map[]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("rows:\n%s", strings.Join(got, "\n"))
	}
	if got := strings.Join(matrixColumns(rows), " "); got != "find_notes read_note create_note tag_note list_notes add_note" {
		t.Errorf("columns: %s", got)
	}
}

type fullDisk struct{ largest, room int }

var errFull = errors.New("the disk is full")

func (d *fullDisk) Write(p []byte) (int, error) {
	d.largest = max(d.largest, len(p))
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestHTMLStreams(t *testing.T) {
	disk := &fullDisk{room: 1 << 30}
	if err := HTML(disk, largeRun(200)); err != nil {
		t.Fatal(err)
	}
	if size := 1<<30 - disk.room; disk.largest > size/4 {
		t.Errorf("%d of %d bytes came in one write", disk.largest, size)
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	run := newRun("measure", result.Pass, steady("acme:small"))
	for name, err := range map[string]error{
		"HTML": HTML(&fullDisk{}, run), "JUnit": JUnit(&fullDisk{room: 60}, run), "Terminal": Terminal(&fullDisk{}, run, TerminalOptions{}),
	} {
		if !errors.Is(err, errFull) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
