// Notes is a small MCP server for a folder of text notes.
// It works, but its tool descriptions have three common faults for toolhone to find.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	dir := flag.String("dir", ".", "the folder that holds the notes")
	flag.Parse()

	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, nil)
	addTools(server, notebook(*dir))
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
