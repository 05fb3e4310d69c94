//go:build linux

package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// peerScript runs the same work through @gleanwork/mcp-server-tester, on one server that all trials share.
const peerScript = `
import { createMCPClientForConfig, createMCPFixture, runEvalDataset } from "@gleanwork/mcp-server-tester";
const [server, dir, cases, iterations, concurrency] = process.argv.slice(1);
const client = await createMCPClientForConfig({ transport: "stdio", command: "node", args: [server, dir] });
const dataset = { name: "bench", cases: Array.from({ length: +cases }, (_, i) => ({
  id: "s" + i, mode: "mcp_host", scenario: "Request " + i + ": read notes.txt", iterations: +iterations,
  mcpHostConfig: { provider: "openai", model: "scripted" },
  expect: { toolsTriggered: { calls: [{ name: "read_text_file" }] } },
})) };
const result = await runEvalDataset({ dataset, concurrency: +concurrency }, { mcp: createMCPFixture(client) });
console.log("passed " + result.passed + " of");
await client.close();
`

// BenchmarkPeer sets both tools side by side at equal concurrency. TOOLHONE_BENCH_PEER names a folder with the peer installed.
// The peer runs a scenario's repeats in turn, so it also gets the work as 90 scenarios, which suits it better.
func BenchmarkPeer(b *testing.B) {
	installed := os.Getenv("TOOLHONE_BENCH_PEER")
	if installed == "" {
		b.Skip("set TOOLHONE_BENCH_PEER")
	}
	for _, jobs := range []string{"16", "32"} {
		b.Run("jobs="+jobs+"/toolhone", func(b *testing.B) { benchMeasure(b, workload(b, 18, true), time.Second, "--jobs", jobs) })
		b.Run("jobs="+jobs+"/peer-18x5", func(b *testing.B) { benchPeer(b, installed, "18", "5", jobs) })
		b.Run("jobs="+jobs+"/peer-90x1", func(b *testing.B) { benchPeer(b, installed, "90", "1", jobs) })
	}
}

func benchPeer(b *testing.B, installed, cases, iterations, jobs string) {
	dir := filepath.Join(workload(b, 1, true), "fixtures")
	// The peer speaks the Responses API.
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		output := fmt.Sprintf(`{"type":"function_call","id":"f","call_id":"c","name":"read_text_file","arguments":%q}`, fmt.Sprintf(`{"path":%q}`, dir+"/notes.txt"))
		if strings.Contains(string(body), "Some notes.") {
			output = `{"type":"message","id":"m","role":"assistant","content":[{"type":"output_text","text":"Done.","annotations":[]}]}`
		}
		time.Sleep(time.Second)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"r","created_at":1,"model":"scripted","output":[%s],"usage":{"input_tokens":1,"output_tokens":1}}`, output)
	}))
	defer provider.Close()
	for b.Loop() {
		cmd := exec.Command("node", "--input-type=module", "--eval", peerScript, filesystemServer(b), dir, cases, iterations, jobs)
		cmd.Dir, cmd.Env = installed, append(os.Environ(), "OPENAI_BASE_URL="+provider.URL, "OPENAI_API_KEY=none")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "passed "+cases+" of") {
			b.Fatalf("%v\n%.2000s", err, out)
		}
	}
}
