package reconcile

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const wrongCluster = "this is not the cluster that the stack dev was applied to"

// moveTo points the stack's context at another cluster.
func (s *testStack) moveTo(other *testCluster) {
	s.testCluster = other
	for _, release := range s.releases {
		release.testCluster = other
	}
}

func (c *testCluster) hideIdentity() { c.fail(http.MethodGet, "Namespace kube-system", errForbidden) }

func TestAnotherClusterIsFilledOnlyIfItHasNothingToLose(t *testing.T) {
	const account, key, formerKey = "ServiceAccount apps/default", "Secret apps/key", "Secret apps/former-key"
	type found struct {
		arrange func(*testCluster)
		// taken is empty if the cluster is filled.
		taken string
	}
	theirs := func(name string) found { return found{func(c *testCluster) { c.put("kubectl", name, someData) }, name} }
	cases(t, map[string]found{
		"it is new":                          {func(*testCluster) {}, ""},
		"the control plane made the objects": {func(c *testCluster) { c.put("kube-controller-manager", account, "") }, ""},
		"it has what is only ensured":        {func(c *testCluster) { c.put("kubectl", namespace, "") }, ""},
		"a neighbour made what is shared":    {func(c *testCluster) { c.stack("next").declare(object(db, "")).apply() }, ""},
		"a neighbour made something else":    {func(c *testCluster) { c.stack("next").declare(object(web, "")).apply() }, web},
		"a stranger made what is shared":     {func(c *testCluster) { c.stack("far").declare(object(db, "")).apply() }, db},
		"a stack of our name is there":       {func(c *testCluster) { c.stack("dev").declare(object(web, "")).apply() }, web},
		"an object has only a name":          {func(c *testCluster) { c.put("kubectl", web, "") }, web},
		"it has an object":                   theirs(web),
		"it has the deploy key":              theirs(key),
		"it has a former deploy key":         theirs(formerKey),
		"it has the release": {
			func(c *testCluster) { c.helm("helm", shop).upgrade(chartOf()) }, "Helm release " + shop,
		},
		"it has an object and hides its uid": {func(c *testCluster) {
			c.put("kubectl", web, someData)
			c.hideIdentity()
		}, web},
	}, func(t *testing.T, s *testStack, c found) {
		s.declare(object(web, someData), object(db, ""), object(account, ""), object(namespace, "", ifMissing))
		s.file.Neighbours, s.file.OtherStacks, s.file.DeployKeys = []string{"next"}, fullKeys(db), []string{formerKey}
		s.release(shop, chartOf())
		s.apply().file.DeployKeys = []string{key}
		s.moveTo(newCluster(t))
		c.arrange(s.testCluster)
		if c.taken == "" {
			s.apply().expectChanges(false)
			return
		}
		s.refuses(s.tryApply, wrongCluster, "\n  "+c.taken+"\n")
		s.refuses(s.tryDestroy, wrongCluster)
	})
}

func TestAnotherClusterIsRefusedIfWhatItHasCannotBeRead(t *testing.T) {
	cases(t, map[string]string{"an object": web, "a release": "Secret"}, func(t *testing.T, s *testStack, unreadable string) {
		s.declare(object(web, someData)).release(shop, chartOf())
		s.apply().moveTo(newCluster(t))
		s.fail(http.MethodGet, unreadable, errForbidden)
		_, _, err := s.session().Admit(t.Context(), s.inventory)
		testkit.Refused(t, err, "no right")
	})
}

func TestAClusterIsKnownByItsUIDOrElseByItsObjects(t *testing.T) {
	type change struct {
		arrange func(*testStack)
		isSame  bool
	}
	cases(t, map[string]change{
		"at another address": {func(s *testStack) { s.connection = s.newAddress() }, true},
		"at another address, with its uid hidden": {func(s *testStack) {
			s.connection = s.newAddress()
			s.hideIdentity()
		}, true},
		"restored into a new one at the same address": {func(s *testStack) {
			s.remove("Namespace kube-system")
			s.put("kube-apiserver", "Namespace kube-system", "")
		}, false},
	}, func(t *testing.T, s *testStack, c change) {
		c.arrange(s.declare(object(web, someData)).apply())
		_, isSame, err := s.session().Recognize(t.Context(), s.inventory)
		testkit.OK(t, err)
		testkit.Equal(t, isSame, c.isSame)
	})
}

func TestAClusterThatFailsToSayWhichItIsIsNotGuessed(t *testing.T) {
	s := newStack(t)
	s.fail(http.MethodGet, "Namespace kube-system", errRejected)
	s.refuses(s.declare(object(web, someData)).tryApply, "rejects")
}

func TestASavedPlanIsAppliedToNoOtherCluster(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	release := s.release(shop, chartOf(db))
	s.moveTo(newCluster(t))
	s.refuses(func() error {
		_, failures := s.session().Apply(t.Context(), "main", State{}, s.inputs())
		return errorOf(failures)
	}, "this is not the cluster that the plan was made for")
	s.refuses(func() error {
		_, failures := s.session().PrepareRelease(t.Context(), shop, nil, release.inputs(), true)
		return errorOf(failures)
	}, "this is not the cluster that the plan was made for")
}

func TestWhileTheConnectionIsUnknownEveryObjectAndReleaseIsDue(t *testing.T) {
	s := newStack(t).declare(object(web, someData))
	release := s.release(shop, chartOf(db))
	s.apply()
	session := NewSession(&s.file, nil)
	state, _ := session.Refresh(t.Context(), "main", s.groups["main"])
	outline, _ := session.Outline("main", state, s.inputs())
	testkit.Equal(t, outline.Changes, true)
	before, _ := session.RefreshPreparation(t.Context(), shop, *release.before)
	testkit.Equal(t, before.Due, "could not be checked")
}

func TestAStateWithNoIdentityKnowsItsClusterByItsObjects(t *testing.T) {
	s := newStack(t).declare(object(web, someData)).apply()
	s.inventory.Cluster = ""
	s.expectChanges(false)
	s.inventory.Cluster = ""
	s.moveTo(newCluster(t))
	s.put("kubectl", web, someData)
	s.refuses(s.tryApply, wrongCluster)
}

func TestALoginThatIsRefusedFailsTheFirstPlan(t *testing.T) {
	s := newStack(t).declare(object(web, someData))
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer refusing.Close()
	s.connection.Server.Server = refusing.URL
	testkit.Refused(t, s.plan(), "credentials")
}
