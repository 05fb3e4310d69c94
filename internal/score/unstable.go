package score

import (
	"encoding/json"
	"maps"
	"slices"
)

// Unstable lists, in sorted order, the tools that gave different answers to the same calls within one scenario.
// Only a trial's first different answer is blamed, since later ones may follow from it.
func Unstable(observed []Observed) []string {
	// A step is a call after one particular history of calls and answers.
	type step struct {
		history    int
		name, args string
	}
	type answered struct {
		step
		digest string
	}
	unstable := map[string]bool{}
	for _, o := range observed {
		digests, histories := map[step]string{}, map[answered]int{}
		for _, trial := range o.Trials {
			history := 0
			for _, c := range trial.Calls {
				args, _ := json.Marshal(decode(c.Args)) // sorts the keys; what was decoded always encodes
				at := step{history, c.Name, string(args) + c.Malformed}
				if first := digests[at]; first == "" {
					digests[at] = c.Digest
				} else if c.Digest != "" && c.Digest != first {
					unstable[c.Name] = true
				}
				key := answered{at, c.Digest}
				if histories[key] == 0 {
					histories[key] = len(histories) + 1
				}
				history = histories[key]
			}
		}
	}
	return slices.Sorted(maps.Keys(unstable))
}
