package stories

import (
	"context"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	authorization "k8s.io/api/authorization/v1"
	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed"
)

func (s *story) grant(args []string) {
	c, args := s.on(args)
	s.usage(len(args) == 1, "grant ROLE")
	text := s.replaced(s.ReadFile(bed.Path("examples", "roles", args[0]+".yaml")), "plan-job", string(bed.Limited))
	file := filepath.Join(s.home, "role.yaml")
	s.write(file, text)
	s.Check(s.Exec("kubectl", "--kubeconfig="+c.Kubeconfig, "apply", "-f", file))

	for document := range strings.SplitSeq(text, "\n---\n") {
		var role rbac.Role // a ClusterRole has the same fields, and the other kinds have no rules
		s.Check(yaml.Unmarshal([]byte(document), &role))
		if len(role.Rules) > 0 {
			s.awaitRule(c, role.Namespace, role.Rules[0])
		}
	}
}

// awaitRule waits until the API server allows the user "limited" the first thing in a rule. It learns of new roles a moment late.
func (s *story) awaitRule(c *bed.Cluster, namespace string, rule rbac.PolicyRule) {
	action := &authorization.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
	if len(rule.ResourceNames) > 0 {
		action.Name = rule.ResourceNames[0]
	}
	review := authorization.SubjectAccessReview{Spec: authorization.SubjectAccessReviewSpec{User: string(bed.Limited), ResourceAttributes: action}}
	question, err := json.Marshal(review)
	s.Check(err)
	s.Check(wait.PollUntilContextTimeout(context.Background(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		answer, err := c.Do(ctx, http.MethodPost, "/apis/authorization.k8s.io/v1/subjectaccessreviews", question)
		if err == nil {
			err = json.Unmarshal(answer, &review)
		}
		return review.Status.Allowed, err
	}))
}
