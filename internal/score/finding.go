package score

// A Fault is a kind of failure.
type Fault string

// The kinds of failure.
const (
	WrongTool   Fault = "wrong tool"
	Deprecated  Fault = "deprecated alias"
	ExtraBefore Fault = "extra call before"
	ExtraAfter  Fault = "extra call after"
	Repeated    Fault = "repeated call"
	WrongArg    Fault = "wrong argument"
	RefusedArg  Fault = "refused argument"
	NoCall      Fault = "no call"
	Unwanted    Fault = "unwanted call"
	WrongOrder  Fault = "wrong order"
	ToolFault   Fault = "tool fault"
)

// A Finding is one way in which trials failed.
type Finding struct {
	Kind Fault `json:"kind"`
	// Expected is the tool that was wanted, Called the wrong or extra one, Param the argument at fault.
	Expected string `json:"expected,omitempty"`
	Called   string `json:"called,omitempty"`
	Param    string `json:"parameter,omitempty"`
	// Text says it in plain words, such as "called list_notes in place of find_notes".
	Text      string   `json:"text"`
	Trials    int      `json:"trials"`
	Scenarios []string `json:"scenarios"`
}
