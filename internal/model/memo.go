package model

import "toolhone/internal/chat"

// Memo stores a reply that comes from something other than a [Client], such as a command, as a turn.
// It calls ask only if nothing is stored under the key.
func (c *Cache) Memo(key []string, ask func() (string, error)) (string, error) {
	var f fields
	f.add("memo")
	f.add(key...)
	k := f.digest()
	if t, ok := c.get(k); ok {
		return t.Message.Text, nil
	}
	text, err := ask()
	if err == nil {
		_, _ = c.put(k, turn{Message: chat.Message{Role: chat.Assistant, Text: text}}) // The reply is good even if it cannot be stored.
	}
	return text, err
}
