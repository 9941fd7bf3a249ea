// Package terminal writes to the command's two outputs, either of which may be a terminal.
// Control characters never reach one raw, and a line of status gives way to all other text.
package terminal

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// usualWidth stands in for that of a terminal that does not tell.
const usualWidth = 80

// A Console is standard output and standard error. It is safe for concurrent use.
type Console struct {
	Out, Err *Stream

	mu     sync.Mutex
	status int // the width of the line of status; 0 if there is none
}

// A Stream is one output. What is written to it at once must be whole characters.
type Stream struct {
	// Width returns the number of columns. It is nil unless the stream is a terminal.
	Width func() int

	console *Console
	raw     io.Writer
	midLine bool // the last text did not end its line
}

// New returns the console of two outputs.
func New(stdout, stderr io.Writer) *Console {
	c := &Console{}
	c.Out, c.Err = c.newStream(stdout), c.newStream(stderr)
	return c
}

func (c *Console) newStream(raw io.Writer) *Stream {
	s := &Stream{console: c, raw: raw}
	if file, ok := raw.(*os.File); ok && Is(file) {
		s.Width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return usualWidth
		}
	}
	return s
}

// Is reports whether a file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// IsTerminal reports whether a person reads the stream.
func (s *Stream) IsTerminal() bool { return s.Width != nil }

func (s *Stream) Write(text []byte) (int, error) {
	if !s.IsTerminal() || len(text) == 0 {
		return s.raw.Write(text)
	}
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	s.console.draw("")
	s.midLine = text[len(text)-1] != '\n'
	if _, err := io.WriteString(s.raw, printable(string(text), "\n\t")); err != nil {
		return 0, err
	}
	return len(text), nil
}

// EndLine moves a terminal's cursor to the start of a line, if it is not there.
func (s *Stream) EndLine() {
	if s.midLine {
		_, _ = s.Write([]byte("\n")) // the next text will meet the same error
	}
}

// Status replaces the line of status, if standard error is a terminal. "" removes it.
func (c *Console) Status(line string) {
	if !c.Err.IsTerminal() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.Out.midLine {
		c.draw(runewidth.Truncate(printable(line, ""), c.Err.Width()-1, ""))
	}
}

// draw erases with spaces, which terminals that know no control sequence understand too.
func (c *Console) draw(line string) {
	if c.status == 0 && line == "" {
		return
	}
	width := runewidth.StringWidth(line)
	_, _ = io.WriteString(c.Err.raw, "\r"+line+strings.Repeat(" ", max(c.status-width, 0))+"\r") // a status may be lost
	c.status = width
}

// Bar draws a share between 0 and 1 in the given number of columns.
func Bar(share float64, width int) string {
	eighths := int(min(max(share, 0), 1) * float64(8*width))
	bar := strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		bar += string('█' + 8 - rune(eighths%8))
	}
	return bar + strings.Repeat(" ", width-(eighths+7)/8)
}
