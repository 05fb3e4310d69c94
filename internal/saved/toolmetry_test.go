package saved

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

func toolmetryRun(t *testing.T, end string) string {
	t.Helper()
	files, _ := filepath.Glob("../../../shared/data/toolmetry/results/*" + end + ".json")
	if len(files) != 1 {
		t.Skip("Toolmetry's recorded runs are not in ../shared/data")
	}
	return files[0]
}

func TestToolmetrysPublishedFigures(t *testing.T) {
	for end, want := range map[string]string{
		"02-41-17-sqlite-baseline":         "34.0",
		"02-51-24-sqlite-optimized-r2":     "100.0",
		"02-21-43-memory-baseline":         "61.8",
		"02-25-18-memory-optimized-r1":     "96.4",
		"02-31-39-git-baseline":            "75.0",
		"02-35-32-git-optimized-r1":        "96.7",
		"14-40-20-filesystem-baseline":     "74.4",
		"14-48-59-filesystem-optimized":    "84.4",
		"01-24-09-filesystem-optimized-r1": "72.2",
		"01-54-08-filesystem-baseline":     "84.4",
		"02-00-34-filesystem-optimized-r1": "86.7",
	} {
		path := toolmetryRun(t, end)
		run, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		sum := run.Suites[0].Summary
		if got := fmt.Sprintf("%.1f", 100*sum.StrictSuccess); got != want {
			t.Errorf("%s: strict success is %s%%, want %s%%", end, got, want)
		}
		data, _ := os.ReadFile(path)
		for key, got := range map[string]float64{"hitRate": sum.HitRate, "argCorrectness": sum.ArgCorrectness, "extraCallRate": sum.ExtraCallRate} {
			if want := gjson.GetBytes(data, "result.aggregate."+key).Float(); math.Abs(got-want) > 1e-9 {
				t.Errorf("%s: %s is %v, want %v", end, key, got, want)
			}
		}
	}
}

func TestComparingToolmetrysRuns(t *testing.T) {
	for _, c := range []struct{ base, head, want string }{
		{"02-51-24-sqlite-optimized-r2", "02-41-17-sqlite-baseline", "regression"},
		{"02-41-17-sqlite-baseline", "02-51-24-sqlite-optimized-r2", "pass"},
		{"14-40-20-filesystem-baseline", "01-24-09-filesystem-optimized-r1", "pass"},
	} {
		base, err := Read(toolmetryRun(t, c.base))
		if err != nil {
			t.Fatal(err)
		}
		head, err := Read(toolmetryRun(t, c.head))
		if err != nil {
			t.Fatal(err)
		}
		run, err := Compare(base, head, c.base, 0)
		if err != nil {
			t.Fatal(err)
		}
		if string(run.Verdict) != c.want {
			t.Errorf("%s to %s: %s, want %s", c.base, c.head, run.Verdict, c.want)
		}
	}
}
