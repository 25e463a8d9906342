package stories

import (
	"os"
	"regexp"
	"strings"

	"github.com/mattn/go-shellwords"
)

// follow takes the advice in the last command's stderr to the letter.
func (s *story) follow(args []string) {
	s.usage(len(args) > 0 && (args[0] == "tf" || len(args) == 2), "follow KIND FILE | follow tf [ARGS...]")
	if advice := s.ReadFile("stderr"); args[0] == "tf" {
		s.runPrinted(advice, args[1:])
	} else {
		s.appendPrinted(advice, args[0], args[1])
	}
}

var printedCommands = regexp.MustCompile(`(?m)(^ +tf .+\n)+`)

func (s *story) runPrinted(advice string, more []string) {
	commands := printedCommands.FindString(advice)
	if commands == "" {
		s.Fatalf("no command was printed")
	}
	for command := range strings.Lines(commands) {
		words, err := shellwords.Parse(command)
		s.Check(err)
		s.Check(s.Exec("tf", append(words[1:], more...)...))
	}
}

func (s *story) appendPrinted(advice, kind, file string) {
	starts := regexp.MustCompile(`(?m)^( *)`+regexp.QuoteMeta(kind)+`\b.*\{$`).FindAllStringSubmatchIndex(advice, -1)
	if starts == nil {
		s.Fatalf("no %s block was printed", kind)
	}
	text, _ := os.ReadFile(s.MkAbs(file)) // it need not exist yet
	for _, at := range starts {
		indent := advice[at[2]:at[3]]
		body, _, _ := strings.Cut(advice[at[0]:], "\n"+indent+"}")
		text = append(text, body+"\n}\n"...)
	}
	s.write(file, string(text))
}
