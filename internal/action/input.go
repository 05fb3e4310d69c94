package action

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"toolhone/internal/result"
)

// Input returns the action's input of that name: "base-url" is INPUT_BASE_URL,
// or INPUT_BASE-URL as the runner spells it for actions that are not composite.
func Input(getenv func(string) string, name string) string {
	name = "INPUT_" + strings.ToUpper(name)
	if value := strings.TrimSpace(getenv(strings.ReplaceAll(name, "-", "_"))); value != "" {
		return value
	}
	return strings.TrimSpace(getenv(name))
}

// A policy says which verdicts fail the check.
type policy struct{ reportOnly, noVerdictPasses bool }

func readPolicy(getenv func(string) string) (policy, error) {
	noVerdict := cmp.Or(Input(getenv, "no-verdict"), "fail")
	if noVerdict != "fail" && noVerdict != "pass" {
		return policy{}, fmt.Errorf("the input no-verdict is %q; use fail or pass", noVerdict)
	}
	text := Input(getenv, "report-only")
	reportOnly, err := strconv.ParseBool(cmp.Or(text, "false"))
	if err != nil {
		return policy{}, fmt.Errorf("the input report-only is %q; use true or false", text)
	}
	return policy{reportOnly: reportOnly, noVerdictPasses: noVerdict == "pass"}, nil
}

func (p policy) exitCode(run *result.Run) int {
	switch {
	case run.Verdict == result.Pass || run.ReportOnly || p.reportOnly:
		return exitPass
	case run.Verdict == result.Regression:
		return exitRegression
	case p.noVerdictPasses:
		return exitPass
	}
	return exitNoVerdict
}
