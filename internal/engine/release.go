package engine

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/tapguard/tapguard/internal/cache"
)

// A Release is one version of one of the two engines.
type Release struct {
	// Product is "OpenTofu" or "Terraform".
	Product string
	// Version is as the engine prints it, without the "v".
	Version      string
	major, minor int
}

var banner = regexp.MustCompile(`(?m)^(OpenTofu|Terraform) v((\d+)\.(\d+)\.\S+)`)

// Release says what the engine is, for a run with the given -chdir.
//
// Asking takes as long as all else that tf adds to a plan, so the answer is
// cached. A shim is asked each time, since it may choose by directory.
func (e Engine) Release(env Env, chdir string) (Release, error) {
	if e.Shim {
		return e.askRelease(env, WithChdir(chdir, []string{"version"}))
	}
	info, err := os.Stat(e.Path)
	if err != nil {
		return Release{}, err
	}
	key := cache.NewKey("release", e.file, strconv.FormatInt(info.Size(), 10), info.ModTime().String())
	if known, ok := cache.Get(key); ok {
		return e.parseBanner(known)
	}
	r, err := e.askRelease(env, []string{"version"})
	if err == nil {
		cache.Put(key, []byte(r.String()))
	}
	return r, err
}

// question returns a command that asks the engine something, and changes nothing.
func (e Engine) question(env Env, args []string) *exec.Cmd {
	// Left alone, Terraform would look for updates, and both engines would write logs.
	env = env.Without(ArgVariables("version")...).Without("TF_LOG", "TF_LOG_CORE", "TF_LOG_PATH").With("CHECKPOINT_DISABLE=1")
	cmd := exec.Command(e.Path, args...)
	cmd.Env = e.Environ(env)
	return cmd
}

func (e Engine) askRelease(env Env, args []string) (Release, error) {
	cmd := e.question(env, args)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return Release{}, fmt.Errorf("running %s version: %w\n%s", e.Path, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return e.parseBanner(out)
}

func (e Engine) parseBanner(out []byte) (Release, error) {
	m := banner.FindStringSubmatch(string(out))
	if m == nil {
		return Release{}, fmt.Errorf("%s is neither OpenTofu nor Terraform; set TAPGUARD_ENGINE to one of them", e.Path)
	}
	r := Release{Product: m[1], Version: m[2]}
	r.major, _ = strconv.Atoi(m[3]) // the pattern admits only digits
	r.minor, _ = strconv.Atoi(m[4])
	return r, nil
}

// Tofu reports whether the engine is OpenTofu.
func (r Release) Tofu() bool { return r.Product == "OpenTofu" }

// Program is the name by which the engine calls itself in its messages.
func (r Release) Program() string {
	if r.Tofu() {
		return "tofu"
	}
	return "terraform"
}

func (r Release) String() string { return r.Product + " v" + r.Version }

// since reports whether the release is at least 1.tofu or 1.terraform.
func (r Release) since(tofu, terraform int) bool {
	minor := terraform
	if r.Tofu() {
		minor = tofu
	}
	return r.major > 1 || r.major == 1 && r.minor >= minor
}

// Supported returns an error if tf cannot patch or guard with this release.
func (r Release) Supported() error {
	if r.since(6, 5) {
		return nil
	}
	return fmt.Errorf("%s is too old: tf needs OpenTofu 1.6 or Terraform 1.5, or later", r)
}

// ReadsTofuFiles reports whether the engine loads .tofu and .tofu.json files.
func (r Release) ReadsTofuFiles() bool { return r.Tofu() && r.since(8, 0) }

// ShowTakesVariables reports whether "show" accepts -var and -var-file, which
// it needs to open an encrypted plan and to evaluate a module's source.
func (r Release) ShowTakesVariables() bool { return r.since(8, 15) }

// ApplyTakesVariables reports whether "apply PLANFILE" accepts -var and
// -var-file. The releases that accept them also need them.
func (r Release) ApplyTakesVariables() bool { return r.since(11, 10) }

// ShimSetting returns the variable that makes tenv, tfenv and tofuenv run this
// release, whichever directory they are started for.
func (r Release) ShimSetting() string {
	if r.Tofu() {
		return "TOFUENV_TOFU_VERSION=" + r.Version
	}
	return "TFENV_TERRAFORM_VERSION=" + r.Version
}
