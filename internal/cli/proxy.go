package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"toolhone/internal/proxy"
	"toolhone/internal/toolset"
)

func (a *app) proxyCommand() *cobra.Command {
	var overrides, url string
	var headers []string
	cmd := &cobra.Command{
		Use:   "proxy --overrides FILE {-- CMD... | --url URL}",
		Short: "Serve an MCP server with new descriptions, and no other change",
		Example: `  toolhone proxy --overrides best.json -- npx -y @modelcontextprotocol/server-memory
  toolhone proxy --overrides best.json --url https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if overrides == "" {
				return errors.New("proxy needs --overrides, the file with the new descriptions")
			}
			o := proxy.Options{Command: args, URL: url, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}
			var err error
			if o.Overrides, err = toolset.ReadFile(overrides); err != nil {
				return err
			}
			if o.Headers, err = parseHeaders(headers); err != nil {
				return err
			}
			a.status, err = proxy.Run(cmd.Context(), o)
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&overrides, "overrides", "", "the overrides `file`")
	cmd.Flags().StringVar(&url, "url", "", "front the streamable HTTP server at this `URL`")
	cmd.Flags().StringArrayVarP(&headers, "header", "H", nil, "`'Name: value'` to send to --url, with ${VAR} from the environment; repeatable")
	return cmd
}

// parseHeaders never quotes a value in an error, since most are credentials.
func parseHeaders(lines []string) (map[string]string, error) {
	headers := map[string]string{}
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return nil, fmt.Errorf("--header %d has no colon; write it as 'Name: value'", i+1)
		}
		headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return headers, nil
}
