//go:build unix

package action

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"toolhone/internal/github/githubtest"
)

// scriptJob has the real scripts in a copy of the action whose program only prints "built".
func scriptJob(t *testing.T) *runnerJob {
	t.Parallel()
	source, temp := t.TempDir(), t.TempDir()
	must(t, os.CopyFS(filepath.Join(source, "internal", "action", "scripts"), os.DirFS("scripts")))
	must(t, os.CopyFS(source, fstest.MapFS{
		"go.mod": {Data: []byte("module toolhone\n\ngo 1.21\n")}, "go.sum": {},
		"cmd/toolhone/main.go": {Data: []byte("package main\n\nfunc main() { println(\"built\") }\n")},
	}))
	return &runnerJob{t, vars{
		"GITHUB_ACTION_PATH": source, "GITHUB_OUTPUT": filepath.Join(temp, "output"), "GITHUB_PATH": filepath.Join(temp, "path"),
		"GITHUB_EVENT_NAME": "pull_request", "GITHUB_JOB": "toolhone", "GITHUB_RUN_ID": "1", "GITHUB_RUN_ATTEMPT": "1",
		"RUNNER_TEMP": temp, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "RUNNER_TOOL_CACHE": temp, "INPUT_CACHE_DIR": temp,
		"TOOLHONE_BIN_DIR": filepath.Join(temp, "bin dir"), "TOOLHONE_REPOSITORY": "acme/toolhone", "TOOLHONE_REF": "v1.2.3",
		"no_proxy": "*",
	}}
}

// exec runs a program as a step, and requires the exit status.
func (j *runnerJob) exec(want int, name string, args ...string) outcome {
	j.t.Helper()
	cmd := exec.CommandContext(j.t.Context(), name, args...)
	cmd.Dir, cmd.Env = j.env["GITHUB_WORKSPACE"], os.Environ()
	for name, value := range j.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != want {
		j.t.Fatalf("%s: %v, want status %d\n%s", name, err, want, out)
	}
	return j.collect(string(out))
}

func (j *runnerJob) script(want int, name string) outcome {
	j.t.Helper()
	return j.exec(want, program(j.t, "bash"), filepath.Join(j.env["GITHUB_ACTION_PATH"], "internal", "action", "scripts", name))
}

// serveRelease publishes v1.2.3, whose program prints "released". spoil may change its files.
func serveRelease(t *testing.T, spoil func(vars)) string {
	program(t, "curl")
	const content = "#!/bin/sh\necho released\n"
	var tarred, zipped bytes.Buffer
	gz := gzip.NewWriter(&tarred)
	tw, zw := tar.NewWriter(gz), zip.NewWriter(&zipped)
	must(t, tw.AddFS(fstest.MapFS{"toolhone": {Data: []byte(content), Mode: 0o755}}))
	must(t, zw.AddFS(fstest.MapFS{"toolhone.exe": {Data: []byte(content), Mode: 0o755}}))
	for _, c := range []io.Closer{tw, gz, zw} {
		must(t, c.Close())
	}
	assets := vars{
		"toolhone_1.2.3_linux_amd64.tar.gz": tarred.String(), "toolhone_1.2.3_darwin_arm64.tar.gz": tarred.String(),
		"toolhone_1.2.3_windows_amd64.zip": zipped.String(),
	}
	sums := ""
	for name, data := range assets {
		sums += fmt.Sprintf("%x  %s\n%064d  %[2]s.sbom\n", sha256.Sum256([]byte(data)), name, 0)
	}
	assets["checksums.txt"] = sums
	spoil(assets)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if data, ok := assets[strings.TrimPrefix(r.URL.Path, "/acme/toolhone/releases/download/v1.2.3/")]; ok {
			_, _ = io.WriteString(w, data)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(web.Close)
	return web.URL
}

func TestInstallTakesACheckedRelease(t *testing.T) {
	for _, platform := range [][2]string{{"Linux", "X64"}, {"macOS", "ARM64"}, {"Windows", "X64"}} {
		t.Run(platform[0], func(t *testing.T) {
			if platform[0] == "Windows" {
				program(t, "unzip")
			}
			job := scriptJob(t).with("GITHUB_SERVER_URL", serveRelease(t, func(vars) {}), "RUNNER_OS", platform[0], "RUNNER_ARCH", platform[1])
			o := job.script(0, "install.sh")
			equal(t, "from", o.outputs["from"], "release")
			equal(t, "program", job.exec(0, "sh", o.outputs["bin"]).log, "released\n")
			equal(t, "again", job.script(0, "install.sh").outputs["from"], "cache")
		})
	}
}

func TestInstallRefusesABadChecksum(t *testing.T) {
	for name, spoil := range map[string]func(vars){
		"changed":  func(assets vars) { assets["toolhone_1.2.3_linux_amd64.tar.gz"] += "\x00" },
		"unlisted": func(assets vars) { assets["checksums.txt"] = "" },
	} {
		t.Run(name, func(t *testing.T) {
			job := scriptJob(t).with("GITHUB_SERVER_URL", serveRelease(t, spoil))
			job.script(2, "install.sh").said("error", "does not match")
			if _, err := os.Stat(job.env["TOOLHONE_BIN_DIR"]); err == nil {
				t.Error("something was installed")
			}
		})
	}
}

func TestInstallBuildsWithoutARelease(t *testing.T) {
	for _, ref := range []string{"v9.9.9", "main"} {
		t.Run(ref, func(t *testing.T) {
			// The job's own Go settings are for its server.
			job := scriptJob(t).with("GITHUB_SERVER_URL", serveRelease(t, func(vars) {}), "TOOLHONE_REF", ref, "GOOS", "plan9", "GOFLAGS", "-mod=vendor -nonsense")
			o := job.script(0, "install.sh")
			equal(t, "from", o.outputs["from"], "source")
			equal(t, "program", job.exec(0, o.outputs["bin"]).log, "built\n")
			equal(t, "added to PATH", take(job.env["GITHUB_PATH"]), "")
		})
	}
}

func TestInstallNeedsARecentGo(t *testing.T) {
	job := scriptJob(t).with("TOOLHONE_REF", "main")
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\necho go version go1.19.3 linux/amd64\n"), 0o755))
	job.with("PATH", dir+":"+os.Getenv("PATH")).script(2, "install.sh").said("error", "add actions/setup-go")
}

func TestCacheNames(t *testing.T) {
	job := scriptJob(t).with("INPUT_MODEL", "a,b\nturns-key=$(exit 9)")
	push := job.with("GITHUB_EVENT_NAME", "push").script(0, "names.sh").outputs
	pull := job.with("GITHUB_RUN_ID", "2").script(0, "names.sh").outputs
	if pull["turns-prefix"] == "" || !strings.HasPrefix(push["turns-key"], pull["turns-prefix"]) || push["turns-key"] == pull["turns-key"] {
		t.Errorf("a pull request must find a push's cache, and save its own:\n%v\n%v", push, pull)
	}
	lacks(t, fmt.Sprint(pull), "a,b", "exit")
	equal(t, "with no-cache: false", job.with("INPUT_NO_CACHE", "false").script(0, "names.sh").outputs["turns-key"], push["turns-key"])
	for _, off := range [][]string{{"INPUT_NO_CACHE", "true"}, {"INPUT_CACHE_DIR", ""}, {"GITHUB_EVENT_NAME", "issue_comment"}} {
		equal(t, off[0], job.with(off...).script(0, "names.sh").outputs["turns-key"], "")
	}
	equal(t, "the binary's key", pull["bin-key"], push["bin-key"])
	must(t, os.WriteFile(filepath.Join(job.env["GITHUB_ACTION_PATH"], "go.sum"), []byte("changed"), 0o644))
	if job.script(0, "names.sh").outputs["bin-key"] == push["bin-key"] {
		t.Error("changed source would get the old binary")
	}
}

func TestRunTrustsAContainersWorkspace(t *testing.T) {
	job, s := scriptJob(t), githubtest.New(t)
	workspace, err := filepath.EvalSymlinks(s.Checkout(s.Push("main", files{"a": "1"}), 1))
	must(t, err)
	bin := filepath.Join(t.TempDir(), "toolhone")
	must(t, os.WriteFile(bin, []byte("#!/bin/sh\ngit status --short && echo \"$1\" && exit 1\nexit 3\n"), 0o755))
	job = job.with("TOOLHONE_BIN", bin, "GITHUB_WORKSPACE", workspace, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "GIT_CONFIG_GLOBAL", os.DevNull, "GIT_CONFIG_NOSYSTEM", "1")
	equal(t, "output", job.script(1, "run.sh").log, "action\n")
}
