package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"toolhone/internal/check"
)

// settings are the flags of the commands that measure.
type settings struct {
	check.Options
	out     string
	json    bool
	noCache bool
	extra   string
}

func (s *settings) modelFlags(f *pflag.FlagSet) {
	f.StringSliceVarP(&s.Models, "model", "m", nil, "agent model, as `provider:id` or a bare id; repeat for several (default: a cheap one for the key that is set)")
	f.StringVar(&s.BaseURL, "base-url", "", "`URL` of an OpenAI-compatible API, for bare ids")
	f.Var(optional{&s.Temperature}, "temperature", "the agent's temperature, sent only when given")
	f.IntVar(&s.MaxTokens, "max-tokens", 0, "cap on each of the agent's replies")
	f.StringVar(&s.extra, "extra", "", "further request settings, as a `JSON` object")
	f.Float64Var(&s.Budget, "budget", 5, "ceiling for the whole run, in `USD`")
	f.IntVar(&s.TokenBudget, "token-budget", 0, "ceiling in tokens, for models with no known price")
	f.Var(optional{&s.PriceIn}, "price-in", "USD for a million input tokens")
	f.Var(optional{&s.PriceOut}, "price-out", "USD for a million output tokens")
	f.StringVar(&s.CacheDir, "cache-dir", "", "`folder` for model turns (default: toolhone in your cache folder)")
	f.BoolVar(&s.noCache, "no-cache", false, "neither read nor store model turns")
}

func (s *settings) serverFlags(f *pflag.FlagSet) {
	f.StringVar(&s.Overrides, "overrides", "", "overrides `file` to lay over the server's descriptions")
	f.StringVar(&s.Setup, "setup", "", "shell `command` to run before each trial, in place of the suite's")
}

func (s *settings) measureFlags(f *pflag.FlagSet) {
	f.SortFlags = false
	s.modelFlags(f)
	f.IntVarP(&s.Runs, "runs", "n", 5, "trials of each scenario")
	f.IntVar(&s.MaxIterations, "max-iterations", 0, fmt.Sprintf("most model turns in a trial (default: the suite's, or %d)", check.DefaultMaxIterations))
	f.IntVar(&s.Jobs, "jobs", 0, fmt.Sprintf("trials at once (default: %d, or 1 for ollama and llamacpp)", check.DefaultJobs))
	f.StringSliceVar(&s.Only, "only", nil, "run only the scenarios with this `id or tag`; ids may have wildcards")
	s.serverFlags(f)
	f.Var(fraction{&s.Floor}, "floor", "fail if strict success is shown to be under this, as 0.8 or 80%")
	f.BoolVar(&s.ReportOnly, "report-only", false, "report a regression, but exit with 0")
	f.BoolVar(&s.DryRun, "dry-run", false, "estimate calls and cost, and ask no model")
	f.StringVar(&s.Record, "record", "", "write the run's model turns to this `file`, for a suite's recording key")
	f.StringVar(&s.out, "out", "", "`folder` for the run and its reports (default: a new one in .toolhone/runs)")
	f.BoolVar(&s.json, "json", false, "print one JSON document")
}

func (s *settings) rewriterFlags(f *pflag.FlagSet) {
	f.StringVar(&s.Rewriter, "rewriter", "", "`model` that writes the text (default: the agent model)")
	f.StringVar(&s.RewriterBaseURL, "rewriter-base-url", "", "`URL` for a bare --rewriter id (default: --base-url)")
	f.StringVar(&s.RewriterCommand, "rewriter-command", "", "shell `command` that reads the brief and writes the reply, in place of a model")
}

func (s *settings) optimizeFlags(f *pflag.FlagSet) {
	s.Optimize = true
	s.measureFlags(f)
	s.rewriterFlags(f)
	f.IntVar(&s.Rounds, "rounds", 2, "rounds of rewriting; 0 asks no rewriter")
	f.IntVar(&s.Candidates, "candidates", 3, "rewrites to ask for in each round")
	f.IntVar(&s.Practice, "practice", 0, "rewordings of the scenarios to ask the rewriter for; those that the agent fails join the search")
	f.StringArrayVar(&s.Seeds, "seed", nil, "overrides `file`, or folder of them, to try as a candidate; repeatable")
	f.IntVar(&s.ConfirmRuns, "confirm-runs", 0, "trials of each scenario on each side when confirming a suggestion")
}

func (s *settings) checkFlags(f *pflag.FlagSet) {
	s.optimizeFlags(f)
	toleranceFlag(f, &s.Tolerance)
}

func toleranceFlag(f *pflag.FlagSet, tolerance *float64) {
	f.Var(fraction{tolerance}, "tolerance", "drop in strict success to tolerate, as 0.05 or 5%")
}

// resolve checks the flags' values, and fills in what comes from the environment.
func (s *settings) resolve(f *pflag.FlagSet) error {
	s.Getenv = os.Getenv
	if len(s.Models) == 0 && s.BaseURL == "" {
		s.BaseURL = os.Getenv("TOOLHONE_BASE_URL")
	}
	if len(s.Models) == 0 {
		s.Models = strings.Split(os.Getenv("TOOLHONE_MODEL"), ",")
	}
	s.Models, s.Only = tidy(s.Models), tidy(s.Only)
	errs := []error{s.resolveCache(), checkRanges(f)}
	if s.extra != "" {
		if s.Extra = json.RawMessage(s.extra); !json.Valid(s.Extra) || !gjson.Parse(s.extra).IsObject() {
			errs = append(errs, errors.New(`--extra is not a JSON object; write it like '{"top_p": 0.9}'`))
		}
	}
	if s.Rewriter != "" && s.RewriterCommand != "" {
		errs = append(errs, errors.New("--rewriter and --rewriter-command are both given; keep one"))
	}
	return errors.Join(errs...)
}

func (s *settings) resolveCache() error {
	if s.noCache {
		s.CacheDir = ""
	} else if s.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("there is no folder for the cache (%w); pass --cache-dir or --no-cache", err)
		}
		s.CacheDir = filepath.Join(dir, "toolhone")
	}
	return nil
}

// maxRuns keeps the gate's trial numbers below those that count as fresh in a confirmation.
const maxRuns = 1000

func checkRanges(f *pflag.FlagSet) error {
	var errs []error
	f.Visit(func(flag *pflag.Flag) {
		if kind := flag.Value.Type(); kind != "int" && kind != "float64" && kind != "number" {
			return
		}
		least := 0.0
		if slices.Contains([]string{"runs", "jobs", "max-iterations", "candidates"}, flag.Name) {
			least = 1
		}
		switch v, _ := strconv.ParseFloat(flag.Value.String(), 64); {
		case v < least || math.IsNaN(v) || math.IsInf(v, 0):
			errs = append(errs, fmt.Errorf("--%s is %s; use %g or more", flag.Name, flag.Value, least))
		case strings.HasSuffix(flag.Name, "runs") && v > maxRuns:
			errs = append(errs, fmt.Errorf("--%s is %s; use %d or less", flag.Name, flag.Value, maxRuns))
		}
	})
	return errors.Join(errs...)
}

// tidy trims a list and drops what is empty or repeated.
func tidy(list []string) []string {
	var out []string
	for _, item := range list {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(out, item) {
			out = append(out, item)
		}
	}
	return out
}

// optional is a number flag for which "not given" differs from 0.
type optional struct{ to **float64 }

func (optional) Type() string { return "number" }

func (o optional) String() string {
	if *o.to == nil {
		return ""
	}
	return fmt.Sprint(**o.to)
}

func (o optional) Set(text string) error {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("use a number like 0.3")
	}
	*o.to = &v
	return nil
}

// fraction is a flag from 0 to 1. A bare 5 could mean 5% or be a slip, so it is refused.
type fraction struct{ to *float64 }

func (fraction) Type() string { return "rate" }

func (f fraction) String() string { return fmt.Sprint(*f.to) }

func (f fraction) Set(text string) error {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := strconv.ParseFloat(digits, 64)
	if percent {
		v /= 100
	}
	if err != nil || math.IsNaN(v) || v < 0 || v > 1 {
		return errors.New("use a fraction like 0.05, or a percentage like 5%")
	}
	*f.to = v
	return nil
}
