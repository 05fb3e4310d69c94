package proxy

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"toolhone/internal/toolset"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	// versionPath is where a request names its revision, from 2026-07-28 on.
	versionPath = `params._meta.io\.modelcontextprotocol/protocolVersion`
)

// expandHeaders fills in ${VAR}, which keeps a token out of the command line and the client's settings.
func expandHeaders(headers map[string]string) (expanded map[string]string, err error) {
	expanded = map[string]string{}
	reference := regexp.MustCompile(`\$\{\w+\}`)
	for name, text := range headers {
		expanded[name] = reference.ReplaceAllStringFunc(text, func(ref string) string {
			value, set := os.LookupEnv(ref[2 : len(ref)-1])
			if !set {
				err = fmt.Errorf("the header %s needs %s, which is not set; set it in the proxy's environment", name, ref)
			}
			return value
		})
	}
	return expanded, err
}

// header is what every request carries.
func (b *bridge) header() http.Header {
	h := http.Header{}
	for name, value := range b.Headers {
		h.Set(name, value)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session != "" {
		h.Set(sessionHeader, b.session)
	}
	if b.version != "" {
		h.Set(versionHeader, b.version)
	}
	return h
}

// postHeader adds what the stateless revisions want repeated from the body. A stdio client sends no headers.
func (b *bridge) postHeader(x *exchange) http.Header {
	h := b.header()
	h.Set("Content-Type", "application/json")
	h.Set("Accept", "application/json, text/event-stream")
	if x.method == "initialize" {
		h.Del(sessionHeader)
		h.Del(versionHeader)
	}
	version := x.first.Get(versionPath).Str
	if version == "" {
		return h
	}
	h.Set(versionHeader, version)
	h.Set("Mcp-Method", x.method)
	params := x.first.Get("params")
	name := cmp.Or(params.Get("name").Str, params.Get("uri").Str)
	if x.method == "tools/call" || x.method == "prompts/get" || x.method == "resources/read" {
		h.Set("Mcp-Name", headerValue(name))
	}
	if x.method == "tools/call" {
		b.mu.Lock()
		defer b.mu.Unlock()
		setParamHeaders(h, gjson.ParseBytes(b.schemas[name]), params.Get("arguments"))
	}
	return h
}

func (b *bridge) noteTool(t toolset.Tool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.schemas, t.Name); bytes.Contains(t.Schema, []byte("x-mcp-header")) {
		b.schemas[t.Name] = t.Schema
	}
}

func setParamHeaders(h http.Header, schema, args gjson.Result) {
	values := args.Map()
	for key, property := range schema.Get("properties").Map() {
		switch value, name := values[key], property.Get("x-mcp-header").Str; {
		case value.IsObject():
			setParamHeaders(h, property, value)
		case name != "" && value.Type != gjson.Null && !value.IsArray():
			h.Set("Mcp-Param-"+name, headerValue(value.String()))
		}
	}
}

// headerValue wraps in base64 what a header cannot carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := text == strings.TrimSpace(text) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if ambiguous := strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix); plain && !ambiguous {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
