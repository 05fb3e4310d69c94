package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/joho/godotenv"
	"golang.org/x/term"

	"toolhone/internal/textfile"
)

// loadDotenv adds the variables of ./.env that are not already set.
func loadDotenv() error {
	if info, err := os.Stat(".env"); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil // a folder of that name is a Python environment
	}
	data, err := textfile.Read(".env", 1<<20)
	if err != nil {
		return err
	}
	vars, err := godotenv.UnmarshalBytes(data)
	if err != nil {
		// The parser's own message quotes the file, keys and all.
		return errors.New(".env: it could not be read; write one NAME=value to a line")
	}
	for name, value := range vars {
		if _, set := os.LookupEnv(name); !set && name != "" {
			if err := os.Setenv(name, value); err != nil {
				return fmt.Errorf(".env: setting a variable: %w", err)
			}
		}
	}
	return nil
}

// A screen says what an output can do.
type screen struct {
	terminal, color bool
	width           int
}

func screenOf(w io.Writer) screen {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		return screen{}
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return screen{terminal: os.Getenv("CI") == "", color: os.Getenv("NO_COLOR") == "", width: cmp.Or(width, 80)}
}
