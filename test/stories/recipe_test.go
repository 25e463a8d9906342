package stories

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// A pipeline is a GitHub workflow or action, or Atlantis's repos.yaml.
type pipeline struct {
	Env       map[string]string
	Jobs      map[string]job
	Runs      job
	Workflows map[string]map[string]job
}

type job struct {
	Steps []step
}

type step struct {
	Run, If string
	Env     map[string]string
}

// recipe turns the shell steps of a job into a script that runs them as the
// service would. Steps that only the service can run, such as uses, are left
// out. A GitHub expression such as ${{ secrets.KEY }} becomes $SECRETS_KEY,
// which the story must set.
func (s *story) recipe(args []string) {
	s.usage(len(args) == 3, "recipe FILE JOB OUT")
	text, name := []byte(s.ReadFile(args[0])), args[1]
	var p pipeline
	s.Check(yaml.Unmarshal(text, &p))
	steps := slices.Concat(p.Jobs[name].Steps, p.Runs.Steps)
	for _, stages := range p.Workflows {
		steps = append(steps, stages[name].Steps...)
	}
	if strings.HasSuffix(args[0], "gitlab-ci.yml") {
		steps = []step{s.gitlabJob(text, name)}
	}
	if len(steps) == 0 {
		s.Fatalf("%s has no job %s", args[0], name)
	}

	script := []byte("set -u\nstatus=0\n" + exports(p.Env))
	for _, step := range steps {
		if step.Run == "" {
			continue
		}
		condition := `[ $status = 0 ]`
		if strings.Contains(step.If, "!cancelled()") {
			condition = "true"
		}
		script = fmt.Appendf(script, "if %s; then (\n%sexec bash -eo pipefail -c %s\n) || status=$?; fi\n", condition, exports(step.Env), quoted(step.Run))
	}
	s.write(args[2], string(script)+"exit $status\n")
}

// gitlabJob returns a job as one step, since GitLab runs it in one shell.
func (s *story) gitlabJob(text []byte, name string) step {
	type section struct {
		Before []string `json:"before_script"`
		Script []string
	}
	var sections map[string]section
	var global struct{ Variables map[string]string }
	s.Check(yaml.Unmarshal(text, &sections))
	s.Check(yaml.Unmarshal(text, &global))
	if len(sections[name].Script) == 0 {
		s.Fatalf("there is no job %s", name)
	}
	return step{Env: global.Variables, Run: strings.Join(append(sections["default"].Before, sections[name].Script...), "\n")}
}

var expression = regexp.MustCompile(`\$\{\{ *([\w.-]+) *\}\}`)

func exports(env map[string]string) string {
	var lines strings.Builder
	for name, value := range env {
		value = expression.ReplaceAllStringFunc(quoted(value), func(e string) string {
			variable := strings.NewReplacer(".", "_", "-", "_").Replace(expression.FindStringSubmatch(e)[1])
			return `'"$` + strings.ToUpper(variable) + `"'`
		})
		fmt.Fprintf(&lines, "export %s=%s\n", name, value)
	}
	return lines.String()
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
