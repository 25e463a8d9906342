package stories

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapguard/tapguard/test/bed"
)

var clusters bed.Pool

func TestMain(m *testing.M) {
	defer clusters.Close()
	m.Run()
}

// commands are described in the package's documentation.
var commands = map[string]func(*story, []string){
	"status":      (*story).status,
	"replace":     (*story).replace,
	"need":        (*story).need,
	"gocache":     (*story).gocache,
	"snippet":     (*story).snippet,
	"recipe":      (*story).recipe,
	"uds":         (*story).uds,
	"cluster":     (*story).cluster,
	"grant":       (*story).grant,
	"deploy":      (*story).deploy,
	"package":     (*story).pack,
	"noise":       (*story).noise,
	"estate":      (*story).estate,
	"fingerprint": (*story).fingerprint,
	"record":      (*story).record,
	"registry":    (*story).registry,
	"fault":       (*story).fault,
	"retag":       (*story).retag,
	"restamp":     (*story).restamp,
	"alias":       (*story).alias,
	"stopped":     (*story).stopped,
	"refused":     (*story).refused,
	"records":     (*story).records,
	"workloads":   (*story).workloads,
	"state":       (*story).state,
	"follow":      (*story).follow,
}

func TestStories(t *testing.T) {
	topics, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		for engine, files := range storiesByEngine(t, filepath.Join("testdata", topic.Name())) {
			t.Run(topic.Name()+"/"+engine, func(t *testing.T) {
				t.Parallel()
				testscript.Run(t, params(engine, files))
			})
		}
	}
}

var enginesLine = regexp.MustCompile(`(?m)^# engines: (.+)$`)

func storiesByEngine(t *testing.T, dir string) map[string][]string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "*.txt*"))
	if len(files) == 0 {
		t.Fatalf("%s holds no stories", dir)
	}
	byEngine := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		engines := cmp.Or(os.Getenv("TAPGUARD_TEST_ENGINE"), "tofu")
		if line := enginesLine.FindSubmatch(text); line != nil {
			engines = string(line[1])
		}
		for engine := range strings.FieldsSeq(engines) {
			byEngine[engine] = append(byEngine[engine], file)
		}
	}
	return byEngine
}

func params(engine string, files []string) testscript.Params {
	p := testscript.Params{
		Files:               files,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       os.Getenv("TAPGUARD_TEST_UPDATE") != "",
		Setup:               func(env *testscript.Env) error { return setUp(env, engine) },
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){},
		Condition: func(condition string) (bool, error) {
			switch condition {
			case "tofu", "terraform":
				return strings.HasPrefix(engine, condition), nil
			case "real":
				return bed.RealProvider(), nil
			}
			return false, fmt.Errorf("unknown condition %q", condition)
		},
	}
	for name, command := range commands {
		p.Cmds[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			s := ts.Value(storyKey{}).(*story)
			s.TestScript = ts
			command(s, args)
		}
	}
	return p
}

// A story is one running script and what its commands have set up.
type story struct {
	*testscript.TestScript
	home     string                  // outside $WORK, so that only the story's files are there
	clusters map[string]*bed.Cluster // by context
	proxies  map[string]*bed.Proxy   // by what they stand before
	oci      *bed.Registry
}

type storyKey struct{}

func setUp(env *testscript.Env, engine string) error {
	// A short path: providers put their sockets under TMPDIR.
	home, err := os.MkdirTemp("", "story")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(home) })
	s := &story{home: home, clusters: map[string]*bed.Cluster{}, proxies: map[string]*bed.Proxy{}}
	env.Values[storyKey{}] = s

	bin, tmp := filepath.Join(home, "bin"), filepath.Join(home, "tmp")
	if err := cmp.Or(os.Mkdir(tmp, 0o700), bed.Link(bin, "tf", "tofu", "terraform", "kubectl", "jq", engine)); err != nil {
		return err
	}
	env.Vars = append(env.Vars, bed.Env(home)...)
	env.Vars = append(env.Vars, "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+tmp, "REPO="+bed.Path(), "ENGINE="+engine, bed.LazyGC)
	if engine != "tofu" {
		env.Setenv("TAPGUARD_ENGINE", engine)
	}
	return nil
}
