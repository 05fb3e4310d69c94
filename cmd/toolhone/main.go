// Toolhone measures how well an agent picks an MCP server's tools, and improves their descriptions.
package main

import (
	"os"

	"toolhone/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
