package action

import "strings"

// Input returns the action's input of that name: "base-url" is INPUT_BASE_URL,
// or INPUT_BASE-URL as the runner spells it for actions that are not composite.
func Input(getenv func(string) string, name string) string {
	name = "INPUT_" + strings.ToUpper(name)
	if value := strings.TrimSpace(getenv(strings.ReplaceAll(name, "-", "_"))); value != "" {
		return value
	}
	return strings.TrimSpace(getenv(name))
}
