package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A kind says what to do about a fault.
type kind int

const (
	passing     kind = iota // try again
	limited                 // try again, more slowly
	unreachable             // try again, but not for long
	timedOut                // try again, though it may have been billed
	adapted                 // try again at once, in the form that the provider asked for
	lost                    // this request will never work, but others may
	truncated               // the model did not see the whole request
	fatal                   // no request will work
)

// A fault is one failed attempt.
type fault struct {
	kind      kind
	what, fix string
	wait      time.Duration // as the provider asked
}

func (f *fault) String() string { return f.what + "; " + cmp.Or(f.fix, "try again later") }

func (c *Client) networkFault(err error) *fault {
	f := &fault{what: c.route.address() + ": " + c.link.clean(err.Error())}
	op, _ := errors.AsType[*net.OpError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case badCertificate || errors.Is(err, http.ErrSchemeMismatch):
		f.kind, f.fix = fatal, "check the base URL"
	case op != nil && (op.Op == "dial" || op.Op == "proxyconnect"):
		f.kind, f.fix = unreachable, "check the network and the base URL"
		if c.Local() {
			f.fix = "start the model's server, or correct the base URL"
		}
	case errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		f.kind, f.what = timedOut, fmt.Sprintf("%s gave no reply in %v", c.route.address(), c.link.timeout)
		f.fix = "lower --jobs or --max-tokens, or try again later"
	}
	return f
}

// A complaint is a provider's error, in whichever of the usual shapes it came.
type complaint struct {
	status  int
	message string
	labels  string // its code, type and status
	detail  gjson.Result
}

// readComplaint reports whether the response says that it is an error.
func readComplaint(res response, doc gjson.Result) (complaint, bool) {
	if doc.IsArray() { // Gemini
		doc = doc.Get("0")
	}
	e := doc.Get("error")
	if e.Type == gjson.Null {
		e = doc.Get("choices.0.error")
	}
	found := e.IsObject() || e.Str != ""
	if !found && res.status < 300 {
		return complaint{status: res.status}, false
	}
	p := complaint{status: res.status, detail: e}
	p.message = cmp.Or(e.Get("message").Str, e.Str, doc.Get("message").Str, doc.Get("detail").String(), string(res.body))
	p.labels = e.Get("code").String() + " " + e.Get("type").Str + " " + e.Get("status").Str
	if code := int(e.Get("code").Int()); res.status < 300 && 400 <= code && code < 600 {
		p.status = code
	}
	return p, true
}

func (p complaint) says(phrases ...string) bool {
	text := strings.ToLower(p.labels + " " + p.message)
	return slices.ContainsFunc(phrases, func(s string) bool { return strings.Contains(text, s) })
}

// modelsOwn reports whether the provider is passing on a call that the model got wrong.
func (p complaint) modelsOwn() bool {
	return p.says("tool_use_failed", "output_parse_failed", "error parsing tool call", "failed to parse tool call")
}

// classify decides what a complaint means for the run.
func (c *Client) classify(p complaint, res response, q question) *fault {
	f := &fault{kind: fatal, what: fmt.Sprintf("HTTP %d: %s", p.status, cmp.Or(c.link.clean(p.message), http.StatusText(p.status)))}
	switch s := p.status; {
	case 300 <= s && s < 400:
		f.what, f.fix = fmt.Sprintf("%s answers with a redirect (HTTP %d)", c.route.address(), s), "give the final address as the base URL"
	case s == 402 || p.says("insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded", "credit balance is too low"):
		f.fix = "add credit or raise the account's limit"
	case s < 500 && p.says("content_filter", "content_policy", "was flagged"):
		f.kind, f.fix = lost, "reword the scenario"
	case s == 401 || s == 403 || p.says("invalid_api_key", "api key not valid", "valid api key"):
		f.fix = "check " + c.route.keyFrom
		if c.route.key == "" {
			f.fix = "set " + cmp.Or(c.route.keyVar(), genericKey)
		}
	case s == 413 || p.says("request too large") || s != 429 && p.says("context_length_exceeded", "context length", "context size", "context window", "prompt is too long"):
		f.fix = "use a model or plan that takes larger requests, or lower --max-tokens"
		if q.hasResults() { // One tool's long answer says nothing of other trials.
			f.kind = lost
		}
	case s == 429 || s == 529 || s < 300 && p.says("rate_limit"):
		f.kind, f.wait, f.fix = limited, retryAfter(res.header, p), "lower --jobs, or try again later"
	case p.says("--jinja", "does not support tools"):
		f.fix = "use a model that calls tools, and start llama.cpp with --jinja"
	case s < 300 || s >= 500 && s != 501 || slices.Contains([]int{408, 409, 424, 425, 498, 499}, s):
		f.kind, f.wait = passing, retryAfter(res.header, p)
	default:
		f.fix = c.remedy(p)
	}
	return f
}

func (c *Client) remedy(p complaint) string {
	switch {
	case p.status == 404 && c.Local():
		return "check that the server has this model (ollama pull), and that the base URL ends in /v1"
	case p.status == 404 || p.says("model_not_found"):
		return "check the model's name and the base URL"
	case p.says("temperature"):
		return "leave out --temperature"
	case p.says("enable-auto-tool-choice"):
		return "start vLLM with --enable-auto-tool-choice and --tool-call-parser"
	case p.says("max_tokens", "max_completion_tokens", "max_output_tokens"):
		return "change --max-tokens"
	case p.says("tools", "function", "schema", "grammar"):
		return "the provider refuses this tool list: correct what it names, or use another provider"
	}
	return "check the model's name and --extra"
}

// retryAfter is how long the provider asks to be left alone, or 0.
func retryAfter(h http.Header, p complaint) time.Duration {
	seconds := func(text string, scale float64) time.Duration {
		if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
			return time.Duration(min(n*scale, 1e6) * float64(time.Second))
		}
		return 0
	}
	var until time.Duration
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		until = max(time.Until(at), 0)
	}
	gemini := strings.TrimSuffix(p.detail.Get("details.#(retryDelay).retryDelay").Str, "s")
	return cmp.Or(seconds(h.Get("Retry-After-Ms"), 1e-3), seconds(h.Get("Retry-After"), 1), until, seconds(gemini, 1))
}
