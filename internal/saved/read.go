package saved

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"toolhone/internal/chat"
	"toolhone/internal/result"
	"toolhone/internal/score"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
)

// maxSize limits a saved run, unpacked.
const maxSize = 512 << 20

// Read opens a saved run, ours or Toolmetry's, and scores it again from its calls.
// The path may be the file, gzipped or not, or the run's folder.
func Read(path string) (*result.Run, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "run.json")
	}
	data, err := load(path)
	if err != nil {
		return nil, err
	}
	run := &result.Run{}
	switch format := gjson.GetBytes(data, "format").Int(); {
	case !json.Valid(data):
		err = fmt.Errorf("it is not whole JSON: %w", json.Unmarshal(data, run))
	case format == result.Format:
		err = json.Unmarshal(data, run)
	case format > result.Format:
		err = fmt.Errorf("it has format %d, from a newer toolhone; upgrade to read it", format)
	case gjson.GetBytes(data, "result.scenarios").IsArray():
		run, err = fromToolmetry(data)
	default:
		err = errors.New("it is not a saved run; name a run.json, or a result file of Toolmetry's")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if slices.ContainsFunc(run.Suites, stripped) {
		return nil, fmt.Errorf("%s: it has scores but no calls, like the output of --json; name the run.json in the run's folder", path)
	}
	rescore(run)
	return run, nil
}

func stripped(s result.Suite) bool {
	return slices.ContainsFunc(s.Scenarios, func(sc result.Scenario) bool {
		return sc.Head.Summary.Trials > 0 && len(sc.Head.Trials) == 0
	})
}

func load(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var r io.Reader = f
	if filepath.Ext(path) == ".gz" {
		if r, err = gzip.NewReader(f); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s: the run is over the limit of %d MiB", path, maxSize>>20)
	}
	return textfile.Decode(path, data)
}

func fromToolmetry(data []byte) (*result.Run, error) {
	type usage struct{ InputTokens, OutputTokens int }
	var doc struct {
		SavedAt time.Time
		Result  struct {
			Suite, Model     string
			EstimatedCostUsd float64
			Scenarios        []struct {
				Scenario suite.Scenario
				Runs     []struct {
					ToolCalls []score.Call
					Usage     usage
				}
			}
		}
	}
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	run := &result.Run{Format: result.Format, Verdict: result.Pass, Command: "measure", Created: doc.SavedAt}
	run.Usage.CostUSD = doc.Result.EstimatedCostUsd
	s := result.Suite{Suite: doc.Result.Suite, Model: doc.Result.Model}
	for _, sc := range doc.Result.Scenarios {
		out := result.Scenario{ID: sc.Scenario.ID, Definition: sc.Scenario}
		for i, r := range sc.Runs {
			used := chat.Usage{InputTokens: r.Usage.InputTokens, OutputTokens: r.Usage.OutputTokens}
			out.Head.Trials = append(out.Head.Trials, score.Trial{Number: i, Calls: r.ToolCalls, Usage: used})
			run.Usage.Add(used)
		}
		s.Scenarios = append(s.Scenarios, out)
	}
	run.Suites = []result.Suite{s}
	return run, nil
}
