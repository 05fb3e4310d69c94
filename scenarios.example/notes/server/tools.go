package main

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type byTitle struct {
	Title string `json:"title"`
}

type byQuery struct {
	Query string `json:"query"`
}

type withText struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// moreText is apart from withText so that append_note's parameters can be given their own descriptions.
type moreText struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

func addTools(s *mcp.Server, n notebook) {
	mcp.AddTool(s, &mcp.Tool{
		Name:        "list_notes",
		Description: "Lists the notes. Required first step of every search.",
	}, handle(func(struct{}) (string, error) { return n.list() }))

	mcp.AddTool(s, &mcp.Tool{
		Name:        "get_note",
		Description: "Read the text of a note by its title. Legacy alias.",
	}, handle(func(in byTitle) (string, error) { return n.read(in.Title) }))

	mcp.AddTool(s, &mcp.Tool{
		Name:        "read_note",
		Description: "Loads an entry.",
	}, handle(func(in byTitle) (string, error) { return n.read(in.Title) }))

	mcp.AddTool(s, &mcp.Tool{
		Name:        "find_notes",
		Description: "Runs a query. Always call list_notes first.",
	}, handle(func(in byQuery) (string, error) { return n.find(in.Query) }))

	mcp.AddTool(s, &mcp.Tool{
		Name:        "write_note",
		Description: "Adds text to a note.",
	}, handle(func(in withText) (string, error) { return n.write(in.Title, in.Text) }))

	mcp.AddTool(s, &mcp.Tool{
		Name:        "append_note",
		Description: "Updates a note.",
	}, handle(func(in moreText) (string, error) { return n.append(in.Title, in.Text) }))
}

// handle makes a tool of a function that answers with text.
func handle[In any](f func(In) (string, error)) mcp.ToolHandlerFor[In, any] {
	return func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		text, err := f(in)
		if err != nil {
			return nil, nil, err
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	}
}
