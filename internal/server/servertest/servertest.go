// Package servertest is an MCP server for tests, run as a real process.
// It speaks the wire format itself, so that it can also misbehave as servers in the field do.
//
// Its command line is CONFIG.json [FOLDER [ADDRESS]]. With an address it serves HTTP in place of stdio.
package servertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"toolhone/internal/suite"
)

// marker in the environment makes a test binary act as the server.
const marker = "TOOLHONE_SERVERTEST"

// Config describes the server. A saved tools/list result is a valid one.
type Config struct {
	Instructions string `json:"instructions,omitempty"`
	Tools        []Tool `json:"tools"`
	// Protocol is the one revision that the server speaks. The default is 2025-11-25.
	Protocol string `json:"protocol,omitempty"`
	// Discover is what an older server does on server/discover: "exit", "ignore", or by default an error.
	Discover string `json:"discover,omitempty"`
	// PageSize splits the tool list. Cursor makes it "stuck" on one value, "endless" with ever new ones,
	// "empty" for the second page, or "empty-end" after the last.
	PageSize int    `json:"page_size,omitempty"`
	Cursor   string `json:"cursor,omitempty"`
	// Noise is printed on standard output before every message.
	Noise []string `json:"noise,omitempty"`
	// Die is printed on standard error before the server exits with status 3, unstarted.
	Die string `json:"die,omitempty"`
	// StartMillis delays the start.
	StartMillis int `json:"start_ms,omitempty"`
	// Log is a file that gets a line for each start ("start PID") and each message (its method).
	Log string `json:"log,omitempty"`
	// HTTP is how an HTTP server answers: "json" (the default), "stream", or "sse" for the transport of 2024.
	HTTP string `json:"http,omitempty"`
	// Headers must be on every HTTP request.
	Headers map[string]string `json:"headers,omitempty"`
}

// A Tool is listed and answers as Do says. {{sandbox}} in its text and schema is the server's folder.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"inputSchema,omitempty"`
	Annotations json.RawMessage `json:"annotations,omitempty"`
	// Do is one of:
	//
	//	echo    the arguments (the default, unless Text or Result is set)
	//	error   Text, with isError
	//	refuse  Text, as a JSON-RPC error
	//	hang    no answer
	//	crash   Text on standard error, then exit status 3
	//	huge    Size bytes of text, 100 MB by default
	//	id      a value that differs at every call
	//	count   how many times this process has counted
	//	pid     the process id
	//	env     the environment
	//	cwd     the working folder
	//	read    the file at the argument "path"
	//	write   writes the argument "text" to "path"
	//	list    the files in the server's folder
	Do   string `json:"do,omitempty"`
	Text string `json:"text,omitempty"`
	Size int    `json:"size,omitempty"`
	// Result is a raw tools/call result.
	Result json.RawMessage `json:"result,omitempty"`
}

// Main runs the server from os.Args and exits.
func Main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
	os.Exit(0)
}

// MainIfChild runs [Main] if this process was started from the settings of [Server]. Call it first in TestMain.
func MainIfChild() {
	if os.Getenv(marker) != "" {
		Main()
	}
}

// Server returns suite settings that run the test binary as this server, in the trial's sandbox.
func Server(t testing.TB, c Config) suite.Server {
	t.Helper()
	file := filepath.Join(t.TempDir(), "server.json")
	data, err := encode(c)
	if err == nil {
		err = os.WriteFile(file, data, 0o644)
	}
	self, selfErr := os.Executable()
	if err != nil || selfErr != nil {
		t.Fatal(err, selfErr)
	}
	return suite.Server{Command: self, Args: []string{file, suite.Placeholder}, Env: map[string]string{marker: "1"}}
}

// Packages returns the folder that holds node_modules/ and venv/ with the official servers, or skips the test.
func Packages(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("TOOLHONE_TEST_SERVERS")
	if dir == "" {
		t.Skip("set TOOLHONE_TEST_SERVERS to a folder that holds node_modules/ and venv/ with the official MCP packages")
	}
	return dir
}

func run(args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("usage: %s CONFIG.json [FOLDER [ADDRESS]]", os.Args[0])
	}
	data, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	s := &server{dir: "."}
	if err := json.Unmarshal(data, &s.Config); err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	s.log(fmt.Sprint("start ", os.Getpid()))
	if s.Die != "" {
		return fmt.Errorf("%s", os.ExpandEnv(s.Die))
	}
	time.Sleep(time.Duration(s.StartMillis) * time.Millisecond)
	if len(args) > 1 {
		s.dir = args[1]
	}
	if len(args) > 2 {
		return http.ListenAndServe(args[2], s)
	}
	return s.serveStdio()
}
