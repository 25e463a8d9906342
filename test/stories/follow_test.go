package stories

import (
	"os"
	"regexp"
	"strings"

	"github.com/mattn/go-shellwords"
)

// follow takes the advice in the last command's stderr to the letter.
func (s *story) follow(args []string) {
	const form = "follow KIND FILE | follow tf [ARGS...] | follow kubectl | follow helm"
	s.usage(len(args) > 0, form)
	advice := s.ReadFile("stderr")
	switch args[0] {
	case "tf":
		s.runPrinted(advice, args[1:])
	case "kubectl", "helm":
		s.Check(s.Exec("sh", "-ec", s.printedCommands(advice, args[0])))
	default:
		s.usage(len(args) == 2, form)
		s.appendPrinted(advice, args[0], args[1])
	}
}

// printedCommands returns the first run of lines that call a program.
func (s *story) printedCommands(advice, program string) string {
	commands := regexp.MustCompile(`(?m)(^ +` + program + ` .+\n)+`).FindString(advice)
	if commands == "" {
		s.Fatalf("no %s command was printed", program)
	}
	return commands
}

func (s *story) runPrinted(advice string, more []string) {
	for command := range strings.Lines(s.printedCommands(advice, "tf")) {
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
