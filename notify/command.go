package notify

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/host"
)

const commandTimeout = time.Minute

// command hands the message to the user's program, as its last four arguments.
type command struct {
	words []string
	vars  host.Vars
	dir   string
}

func (c command) Send(ctx context.Context, m Message) error {
	path, ok := c.vars.Find(c.words[0])
	if !ok {
		return fmt.Errorf("slack.command: %s was not found, or is not executable; write its full path", filepath.Base(c.words[0]))
	}
	_, err := host.Command{
		Path:    path,
		Args:    slices.Concat(c.words[1:], []string{m.level(), m.title(), m.overall(), "report: " + plain(cmp.Or(m.Link, m.Report))}),
		Vars:    c.vars,
		Dir:     c.dir,
		Timeout: commandTimeout,
	}.Run(ctx)
	if err != nil {
		return fmt.Errorf("slack.command: %w", err)
	}
	return nil
}
