// Package stories tests tf as its users meet it. Each testdata/TOPIC/NAME.txtar
// is a testscript (github.com/rogpeppe/go-internal/testscript) with its files.
//
//	go test ./test/stories -run Stories/guards/tofu/NAME -v
//
// tf, tofu, terraform, kubectl and jq are on a story's PATH, and its
// environment is hermetic. $REPO is the top of the repository.
//
// A story runs on OpenTofu, or on the engines that a line such as
// "# engines: tofu terraform" names. $ENGINE is the one in use, and [tofu] and
// [terraform] are conditions. TAPGUARD_TEST_ENGINE=terraform runs on Terraform
// every story without such a line. TAPGUARD_TEST_PROVIDER=BINARY swaps the
// stand-in for a real UDS provider, and [real] then holds.
// TAPGUARD_TEST_UDS=BINARY has a real UDS CLI deploy the bundle for estate, and build for package.
// TAPGUARD_TEST_TF=BINARY runs another tf than this checkout's.
// TAPGUARD_TEST_UPDATE=1 rewrites the expected files of failing cmp commands.
//
// # Commands that any story may use
//
//	status CODE PROGRAM ARGS...  exec, expecting that exit code
//	replace FILE OLD NEW         replace every OLD, of which there must be one; \n in NEW is a line break
//	need PROGRAM...              put more of bed.Program's programs on PATH
//	gocache                      let go build in the story use the real caches, and no network
//	snippet FILE REGEXP          print the one fenced block of a Markdown file that matches
//	recipe FILE JOB OUT          write to OUT a bash script of a CI job's shell steps; see recipe_test.go
//
// # Commands that set up packages
//
//	uds                  write versions.tf for the UDS provider, copy the test packages
//	                     to pk/NAME-VERSION.tar.zst, and run tf init
//	uds -zarf=VERSION    the same, with a provider whose binary names that Zarf
//	cluster [CONTEXT]    take an empty cluster for CONTEXT (default: bed) and set $CONTEXT_UID, in capitals.
//	                     The first is current. CONTEXT-limited is the user "limited", who has no rights
//	grant ROLE           give the user "limited" the role examples/roles/ROLE.yaml, and wait until it holds
//	deploy NAME-VERSION [as=ALIAS] [namespace=NS] [component=NAME]
//	                     deploy a test package to the current context, outside the story's state
//	package DIR NAME.tar.zst
//	                     write the package that Zarf makes of the sources in DIR; see bed.Built
//	noise FILE BYTES     write a file that gzip cannot compress
//	estate [SUBDIRECTORY]
//	                     copy the bed's estate/ and packages/ here, and give the cluster what UDS CLI left of
//	                     the bundle in estate/ or in that subdirectory of it
//	record add NAME      add a Secret from the bed's testdata/records, without its releases
//	record edit SECRET OLD NEW | gzip SECRET | delete SECRET
//	                     change the Secret zarf-package-SECRET behind the engine's back
//	registry start [PASSWORD]
//	                     serve oci://$REGISTRY/pk/NAME:VERSION over plain HTTP, and set var.registry
//	registry login PASSWORD | publish FROM TO | requests | stop
//	retag FROM TO FILE   registry publish, once FILE appears; FILE is then removed
//	alias NAME-VERSION ALIAS FILE
//	                     copy a test package to FILE, under another name
//	fault cluster|registry KIND|none [DURATION]
//	                     put a proxy before it that spoils the answers to tf alone, in one of bed.Faults' ways
//	restamp PLAN OUT STAMP
//	                     copy a saved plan, with this text as its stamp
//
// # Commands that check the outcome
//
//	refused CHECK[,CHECK] PROGRAM ARGS...
//	                     expect exit code 3 for exactly those checks, with no cluster and no state changed
//	stopped CHECK[,CHECK] PROGRAM ARGS...
//	                     the same for a refusal in flight: exit code 1, and no package changed in state
//	records [-on=CONTEXT] ID@VERSION...           the cluster has exactly these package records
//	workloads [-on=CONTEXT] NS/NAME@VERSION...    and exactly these ConfigMaps from packages
//	state ADDRESS=ID@VERSION...                   the state has exactly these packages
//	fingerprint FILE     write the UID and data of each package's objects, and the values of each chart's release
//	follow KIND FILE     append to FILE each HCL block of that kind in the last stderr
//	follow tf [ARGS...]  run the first tf commands that the last stderr printed, with more arguments
//	follow kubectl|helm  run the first commands of that program that the last stderr printed, in a shell
package stories
