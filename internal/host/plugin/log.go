package plugin

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/tapguard/tapguard/internal/engine"
)

const (
	longestLine = 1 << 20 // a longer one is logged in pieces
	crashLines  = 100     // as many as the engine shows
)

// A Log writes what providers print where the engine would, and as it would:
// by TF_LOG, TF_LOG_PROVIDER and TF_LOG_PATH. It also keeps their panics.
type Log struct {
	logger hclog.Logger

	mu      sync.Mutex
	crashes map[string][]string // by the executable's name
}

// NewLog returns the log that env asks for. Its file stays open until the program ends.
func NewLog(env engine.Env, stderr io.Writer) *Log {
	setting := func(first, second string) string {
		return strings.ToUpper(cmp.Or(env.Get(first), env.Get(second), "OFF"))
	}
	options := &hclog.LoggerOptions{
		Name:       "provider",
		Level:      cmp.Or(hclog.LevelFromString(setting("TF_LOG_PROVIDER", "TF_LOG")), hclog.Trace),
		JSONFormat: setting("TF_LOG", "TF_LOG_CORE") == "JSON",
		Output:     stderr,
	}
	if path := env.Get("TF_LOG_PATH"); path != "" {
		// If it cannot be opened, the engine says so, and both log to stderr.
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
			options.Output = file
		}
	}
	return &Log{logger: hclog.New(options), crashes: map[string][]string{}}
}

// follow logs a provider's stderr to its end. It returns the last text that looks like
// the trace of a crash. Only the provider's exit can tell whether it was one.
func (l *Log) follow(name string, stderr io.Reader) (trace []string) {
	logger := l.logger.Named(name)
	lines := bufio.NewReaderSize(stderr, longestLine)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return trace
		}
		switch {
		case bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: ")):
			trace = []string{string(line)}
		case trace != nil && len(trace) < crashLines:
			trace = append(trace, string(line))
		}
		if logger.GetLevel() != hclog.Off {
			logLine(logger, line)
		}
	}
}

// crashed keeps the trace of a provider that has died of it.
func (l *Log) crashed(name string, trace []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.crashes[name] = trace
}

// logLine logs a line of hclog's JSON, or of text that may start with "[LEVEL]".
func logLine(logger hclog.Logger, line []byte) {
	var entry map[string]any
	if json.Unmarshal(line, &entry) != nil {
		tag, _, _ := strings.Cut(string(line), "]")
		level := hclog.LevelFromString(strings.TrimPrefix(tag, "["))
		logger.Log(cmp.Or(level, hclog.Debug), string(line))
		return
	}
	message, _ := entry["@message"].(string)
	level, _ := entry["@level"].(string)
	var pairs []any
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		switch key {
		case "@message", "@level":
		case "@timestamp":
			pairs = append(pairs, "timestamp", entry[key])
		default:
			pairs = append(pairs, key, entry[key])
		}
	}
	logger.Log(cmp.Or(hclog.LevelFromString(level), hclog.Debug), message, pairs...)
}

// printed logs text that a provider wrote to a stream and not to its logger.
func (l *Log) printed(name string, toStderr bool, text []byte) {
	stream := "stdout"
	if toStderr {
		stream = "stderr"
	}
	l.logger.Warn("unexpected data", name+":"+stream, string(bytes.TrimSpace(text)))
}

// WriteCrashes writes the panic of each provider that has ended with one.
func (l *Log) WriteCrashes(w io.Writer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(l.crashes)) {
		fmt.Fprintf(w, "\nStack trace from the %s plugin:\n\n%s\n\n", name, strings.Join(l.crashes[name], "\n"))
		fmt.Fprintf(w, "Error: The %s plugin crashed!\n\nThis is a fault in the provider. Its maintainers will need the trace above.\n", name)
	}
}
