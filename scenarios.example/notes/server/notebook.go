package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A notebook is a folder with one text file for each note.
type notebook string

func (n notebook) path(title string) string {
	return filepath.Join(string(n), filepath.Base(strings.ToLower(strings.TrimSpace(title)))+".txt")
}

func (n notebook) list() (string, error) {
	return n.find("")
}

func (n notebook) find(query string) (string, error) {
	files, err := os.ReadDir(string(n))
	if err != nil {
		return "", err
	}
	var titles []string
	for _, file := range files {
		title, isNote := strings.CutSuffix(file.Name(), ".txt")
		text, err := n.read(title)
		if isNote && err == nil && strings.Contains(strings.ToLower(title+"\n"+text), strings.ToLower(query)) {
			titles = append(titles, title)
		}
	}
	if len(titles) == 0 {
		return "No notes found.", nil
	}
	return "Notes: " + strings.Join(titles, ", "), nil
}

func (n notebook) read(title string) (string, error) {
	data, err := os.ReadFile(n.path(title))
	if err != nil {
		return "", fmt.Errorf("there is no note titled %q", title)
	}
	// Git may check the notes out with CRLF.
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), nil
}

func (n notebook) write(title, text string) (string, error) {
	return "Saved.", os.WriteFile(n.path(title), []byte(text+"\n"), 0o644)
}

func (n notebook) append(title, text string) (string, error) {
	old, err := n.read(title)
	if err != nil {
		return "", err
	}
	return n.write(title, old+"\n"+text)
}
