package server_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"toolhone/internal/server"
	"toolhone/internal/suite"
)

func TestFaults(t *testing.T) {
	for name, transport := range transports {
		t.Run(name, func(t *testing.T) {
			c := config{HTTP: transport, Tools: append(tools("echo", "hang", "huge"), tool{Name: "crash", Do: "crash", Text: "panic in {{sandbox}}/db"})}
			s := startedBy(t, c)
			s.Server.Reuse = true
			h := open(t, s, server.Options{})
			for tool, want := range map[string][]string{
				"crash": {"crash crashed the server", "exit status 3", "| panic in /sandbox/db"},
				"huge":  {"huge answered with more than 16 MiB"},
			} {
				b := begin(t, h)
				r := call(t, b, tool, `{}`)
				wantIn(t, r.Fault, want...)
				if call(t, b, "echo", `{}`) != r {
					t.Errorf("%s: got %+v, and want it again from the next call", tool, r)
				}
				b.Close()
				b = begin(t, h)
				wantText(t, b, "echo", `{}`, `{}`)
				b.Close()
			}

			s = startedBy(t, c)
			s.Server.Timeout = 50 * time.Millisecond
			if r := call(t, begin(t, open(t, s, server.Options{})), "hang", `{}`); !strings.Contains(r.Fault, "no answer within 50ms") {
				t.Errorf("hang: got %+v", r)
			}
		})
	}
}

func TestHugeAnswerIsNotHeld(t *testing.T) {
	b := begin(t, open(t, suiteOf(t, config{Tools: tools("huge")}), server.Options{}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := call(t, b, "huge", `{}`)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; r.Fault == "" || used > 2*server.MaxMessage {
		t.Errorf("allocated %d MB; fault %q", used>>20, r.Fault)
	}
}

func TestLongTextIsCut(t *testing.T) {
	b := begin(t, open(t, suiteOf(t, config{Tools: []tool{{Name: "long", Do: "huge", Size: 10_000_000}}}), server.Options{}))
	want := strings.Repeat("x", server.MaxText) + "\n[cut: the first 50000 of 10000000 bytes]"
	if r := call(t, b, "long", `{}`); r.Text != want || r.Fault != "" {
		t.Errorf("got %d bytes; fault %q", len(r.Text), r.Fault)
	}
}

func TestCancelledCallIsNotScored(t *testing.T) {
	b := begin(t, open(t, suiteOf(t, config{Tools: tools("hang")}), server.Options{}))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if r, err := b.Call(ctx, "hang", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestOpenErrors(t *testing.T) {
	t.Setenv("NOTES_TOKEN", "hunter2-hunter2")
	t.Setenv("OPENAI_API_KEY", "sk-one")
	t.Setenv("INNOCENT", "Bearer sk-model-key")
	t.Setenv("PLACE", "hunter2")
	rude := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { busy.Close() })
	tests := []struct {
		name, stage string
		c           config
		edit        func(*suite.Suite, *server.Options)
		want        string
	}{
		{"dies", "start", config{Die: "bad token $T"}, func(s *suite.Suite, _ *server.Options) { s.Server.Env["T"] = "${NOTES_TOKEN}" },
			"did not start: it exited (exit status 3); its last lines:\n  | bad token ${NOTES_TOKEN}"},
		{"http dies", "start", config{Die: "no database", HTTP: "json"}, nil, "| no database"},
		{"silent", "start", config{StartMillis: 300_000}, func(_ *suite.Suite, o *server.Options) { o.StartTimeout = 50 * time.Millisecond }, "did not answer within 50ms"},
		{"never listens", "start", config{StartMillis: 300_000, HTTP: "json"}, func(_ *suite.Suite, o *server.Options) { o.StartTimeout = 50 * time.Millisecond }, "nothing was listening"},
		{"port taken", "start", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.URL = "http://" + busy.Addr().String() }, "another program is listening"},
		{"no such command", "start", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Command = "bin/absent" }, `cannot find server.command "bin/absent"`},
		{"build", "build", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Build = "echo x.go:3: oops ${NOTES_TOKEN}; exit 1" }, "| x.go:3: oops ${NOTES_TOKEN}"},
		{"setup", "setup", config{}, func(_ *suite.Suite, o *server.Options) { o.Setup = "echo no seed; false" }, "the setup failed: exit status 1; its last lines:\n  | no seed"},
		{"fixtures", "setup", config{}, func(s *suite.Suite, _ *server.Options) { s.Fixtures = "absent" }, "cannot copy the fixtures in absent"},
		{"unset", "settings", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Env["A"] = "${NEVER_SET}" }, "server.env.A: ${NEVER_SET} is not set"},
		{"key by name", "settings", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Args[1] = "${OPENAI_API_KEY}" }, "never reaches the server"},
		{"key in a build", "settings", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Build = "echo ${OPENAI_API_KEY}" }, "server.build: ${OPENAI_API_KEY}"},
		{"input", "settings", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Env["A"] = "${INPUT_API_KEY:-}" }, "never reaches the server"},
		{"key by value", "settings", config{}, func(s *suite.Suite, o *server.Options) {
			s.Server.Env["A"], o.Secrets = "${INNOCENT}", []string{"", "sk-model-key"}
		}, "${INNOCENT} holds the model's key"},
		{"hangs up", "start", config{}, func(s *suite.Suite, _ *server.Options) {
			s.Server = suite.Server{URL: rude + "/${PLACE}"}
		}, "cannot connect to " + rude + "/${PLACE}"},
		{"url", "settings", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.URL = "localhost:80" }, "not an HTTP address"},
		{"tool list", "settings", config{}, func(s *suite.Suite, _ *server.Options) { s.Server.Tools = folder(t, "t.json", "{}") + "/t.json" }, `no "tools" array`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s, o := startedBy(t, tt.c), server.Options{}
			if tt.edit != nil {
				tt.edit(s, &o)
			}
			_, err := server.Open(t.Context(), s, o)
			var failure *server.StartError
			if !errors.As(err, &failure) || failure.Stage != tt.stage {
				t.Fatalf("got %v, want a failure at %q", err, tt.stage)
			}
			wantIn(t, err.Error(), "suite.yaml: ", tt.want)
			if text := err.Error(); strings.Contains(text, "hunter2") || strings.Contains(text, "sk-") {
				t.Errorf("a secret is in %q", text)
			}
		})
	}
}

func TestLaterSetupFailureIsAnError(t *testing.T) {
	h := open(t, suiteOf(t, config{Tools: tools("echo")}), server.Options{Root: t.TempDir(), Setup: "mkdir once"})
	if r, err := begin(t, h).Call(t.Context(), "echo", nil); err == nil || !strings.Contains(err.Error(), "the setup failed") {
		t.Errorf("got %+v, %v", r, err)
	}
}
