package main

// A subject is a published server. None needs a real credential or the network to list its tools.
type subject struct {
	name, registry, pkg, version string
	// entry is the script (npm), the module:function (PyPI) or the main package (Go) to start.
	entry string
	args  []string
	env   map[string]string
	// heldOut marks servers that were first run after the patcher was written.
	heldOut bool
}

const (
	npm   = "npm"
	pypi  = "PyPI"
	gomod = "Go"
)

var subjects = []subject{
	{name: "filesystem", registry: npm, pkg: "@modelcontextprotocol/server-filesystem", version: "2026.8.31", entry: "dist/index.js", args: []string{"{{sandbox}}"}},
	{name: "memory", registry: npm, pkg: "@modelcontextprotocol/server-memory", version: "2026.8.31", entry: "dist/index.js"},
	{name: "everything", registry: npm, pkg: "@modelcontextprotocol/server-everything", version: "2026.8.31", entry: "dist/index.js"},
	{name: "context7", registry: npm, pkg: "@upstash/context7-mcp", version: "4.7.1", entry: "dist/index.js"},
	{name: "firecrawl", registry: npm, pkg: "firecrawl-mcp", version: "3.22.2", entry: "dist/index.js", env: map[string]string{"FIRECRAWL_API_KEY": "not-a-real-key"}},
	{name: "tavily", registry: npm, pkg: "tavily-mcp", version: "0.2.22", entry: "build/index.js", env: map[string]string{"TAVILY_API_KEY": "not-a-real-key"}},
	{name: "notion", registry: npm, pkg: "@notionhq/notion-mcp-server", version: "2.5.2", entry: "bin/cli.mjs"},
	{name: "github", registry: npm, pkg: "@modelcontextprotocol/server-github", version: "2025.4.8", entry: "dist/index.js", heldOut: true},
	{name: "circleci", registry: npm, pkg: "@circleci/mcp-server-circleci", version: "0.20.0", entry: "dist/index.js", env: map[string]string{"DISABLE_TELEMETRY": "true"}, heldOut: true},
	{name: "maps", registry: npm, pkg: "@modelcontextprotocol/server-google-maps", version: "0.6.2", entry: "dist/index.js", env: map[string]string{"GOOGLE_MAPS_API_KEY": "not-a-real-key"}, heldOut: true},

	{name: "git", registry: pypi, pkg: "mcp-server-git", version: "2026.10.19", entry: "mcp_server_git:main"},
	{name: "time", registry: pypi, pkg: "mcp-server-time", version: "2026.10.19", entry: "mcp_server_time:main", args: []string{"--local-timezone", "Europe/Oslo"}},
	{name: "aws-docs", registry: pypi, pkg: "awslabs.aws-documentation-mcp-server", version: "1.2.3", entry: "awslabs.aws_documentation_mcp_server.server:main"},
	{name: "excel", registry: pypi, pkg: "excel-mcp-server", version: "2.2.2", entry: "excel_mcp.cli:main", args: []string{"stdio"}},
	{name: "atlassian", registry: pypi, pkg: "mcp-atlassian", version: "0.23.1", entry: "mcp_atlassian:main", env: map[string]string{
		"JIRA_URL": "https://jira.invalid", "JIRA_PERSONAL_TOKEN": "not-a-real-key",
		"CONFLUENCE_URL": "https://confluence.invalid", "CONFLUENCE_PERSONAL_TOKEN": "not-a-real-key", "TOOLSETS": "all",
	}},
	{name: "fetch", registry: pypi, pkg: "mcp-server-fetch", version: "2026.10.24", entry: "mcp_server_fetch:main", heldOut: true},
	{name: "wikipedia", registry: pypi, pkg: "wikipedia-mcp", version: "2.0.1", entry: "wikipedia_mcp.__main__:main", heldOut: true},
	{name: "duckduckgo", registry: pypi, pkg: "duckduckgo-mcp-server", version: "0.7.0", entry: "duckduckgo_mcp_server.server:main", heldOut: true},

	{name: "go-memory", registry: gomod, pkg: "github.com/modelcontextprotocol/go-sdk", version: "v1.9.1", entry: "./examples/server/memory"},
	{name: "go-everything", registry: gomod, pkg: "github.com/mark3labs/mcp-go", version: "v1.6.0", entry: "./examples/everything"},
	{name: "gopls", registry: gomod, pkg: "golang.org/x/tools/gopls", version: "v0.23.0", entry: ".", args: []string{"mcp"}, heldOut: true},
}

func (s subject) title() string {
	if s.registry == gomod && s.entry != "." {
		return s.registry + " `" + s.pkg + s.entry[1:] + "`"
	}
	return s.registry + " `" + s.pkg + "`"
}
