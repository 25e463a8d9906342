package process

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
)

// A Place is a line of configuration that one of the engine's messages names.
type Place struct {
	File string
	Line int
}

// Citations collects the distinct places that a stream names.
type Citations struct {
	Places []Place
	file   string // of an indented JSON range whose line is still to come
}

// A run that fails in thousands of places is not helped by a hint for each.
const maxPlaces = 200

var (
	citedInText  = regexp.MustCompile(`^(?:\x1b\[[0-9;]*m|│|\s)* on (.+?) line (\d+)[,:]`)
	citedInEvent = regexp.MustCompile(`"range":\{"filename":("(?:[^"\\]|\\.)*"),"start":\{"line":(\d+)`)
	indentedFile = regexp.MustCompile(`^\s+"filename": ("(?:[^"\\]|\\.)*"),`)
	indentedLine = regexp.MustCompile(`^\s+"line": (\d+),`)
)

// Scan reads whole lines of text, of -json events, or of validate's JSON.
func (c *Citations) Scan(text []byte) {
	for line := range bytes.Lines(text) {
		if !bytes.Contains(line, []byte("line")) && !bytes.Contains(line, []byte(`"filename"`)) {
			continue
		}
		if m := citedInText.FindSubmatch(line); m != nil {
			c.add(string(m[1]), m[2])
		} else if m := citedInEvent.FindSubmatch(line); m != nil {
			c.add(unquote(m[1]), m[2])
		} else if m := indentedFile.FindSubmatch(line); m != nil {
			c.file = unquote(m[1])
		} else if m := indentedLine.FindSubmatch(line); m != nil && c.file != "" {
			c.add(c.file, m[1])
			c.file = ""
		}
	}
}

func (c *Citations) add(file string, digits []byte) {
	line, err := strconv.Atoi(string(digits))
	place := Place{file, line}
	if err == nil && len(c.Places) < maxPlaces && !slices.Contains(c.Places, place) {
		c.Places = append(c.Places, place)
	}
}

func unquote(quoted []byte) string {
	var s string
	_ = json.Unmarshal(quoted, &s) // an unreadable name matches no file
	return s
}
