package manager_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/app"
)

func webApp(name string, dependsOn ...string) *v1beta1.App {
	return &v1beta1.App{ObjectMeta: named(name), Spec: v1beta1.AppSpec{Containers: []corev1.Container{{Name: "web", Image: "web:1"}}, DependsOn: dependsOn}}
}

// answer says how an App's jobs go from now on, and has it looked at. Jobs wait for both: one that
// ends a removal could otherwise take the App away before it is edited.
func (y *yard) answer(name string, report app.Report) {
	y.t.Helper()
	y.mu.Lock()
	defer y.mu.Unlock()
	y.answers[name] = report
	edit(y, name, func(a *v1beta1.App) {
		metav1.SetMetaDataAnnotation(&a.ObjectMeta, v1beta1.RequestAnnotation, a.ResourceVersion)
	})
}

// done words the jobs so far, each once, as +APP@CLUSTER or, for a removal, with a minus.
func (y *yard) done() string {
	y.mu.Lock()
	defer y.mu.Unlock()
	var words []string
	for _, job := range y.jobs {
		if word := map[bool]string{true: "-", false: "+"}[job.Wish == nil] + job.App + "@" + job.Cluster.Name; !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func (y *yard) lastWish() *app.Wish {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.jobs[len(y.jobs)-1].Wish
}

func awaitConditions(y *yard, name, want string) {
	y.t.Helper()
	eventually(y, "the conditions of "+name, want, func() string { return conditions(get[v1beta1.App](y, name)) })
}

func TestAnAppGoesThroughItsConditions(t *testing.T) {
	t.Parallel()
	y := newYard(t, 2)
	y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	install := y.next("shop-1")
	y.create(webApp("web"))
	awaitConditions(y, "web", "Initialized=ClusterBusy")
	y.answer("web", app.Report{WaitsAt: v1beta1.AppScheduled, Reason: "Unscheduled", Message: "no room"})
	equal(y, "the jobs during the install", y.done(), "")

	install.succeed()
	awaitConditions(y, "web", "Initialized=Resolved AppScheduled=Unscheduled")
	await[v1beta1.App](y, "web", v1beta1.AppPending)
	y.answer("web", app.Report{WaitsAt: v1beta1.AppReady, Failed: true, Reason: "ImagePull", Message: "no such image"})
	failed := await[v1beta1.App](y, "web", v1beta1.AppFailed)
	equal(y, "the conditions", conditions(failed), "Initialized=Resolved AppScheduled=Applied Ready=ImagePull")
	equal(y, "the reason", failed.Status.Conditions[2].Message, "no such image")

	y.answer("web", app.Report{Objects: 1})
	equal(y, "the clusters", await[v1beta1.App](y, "web", v1beta1.AppRunning).Status.Ready, "1/1")
	// AppScheduled is done for this spec, so Ready shows what goes wrong with a mending.
	y.answer("web", app.Report{WaitsAt: v1beta1.AppScheduled, Failed: true, Reason: "NotOurs"})
	awaitConditions(y, "web", "Initialized=Resolved AppScheduled=Applied Ready=NotOurs")

	y.answer("web", app.Report{})
	remove[v1beta1.App](y, "web")
	awaitGone[v1beta1.App](y, "web")
	equal(y, "the jobs", y.done(), "+web@shop -web@shop")
}

func TestTheLastOfManyEditsWins(t *testing.T) {
	t.Parallel()
	y := installed(t, 2)
	y.create(webApp("web"))
	for i := 2; i <= 11; i++ {
		edit(y, "web", func(a *v1beta1.App) { a.Spec.Containers[0].Image = fmt.Sprint("web:", i) })
	}
	await[v1beta1.App](y, "web", v1beta1.AppRunning)
	containers, _, _ := unstructured.NestedSlice(y.lastWish().Objects[0].Object, "spec", "template", "spec", "containers")
	equal(y, "the last image", containers[0].(map[string]any)["image"], "web:11")
}

func TestARestartOfTheManagerWritesNoApp(t *testing.T) {
	t.Parallel()
	y := newYard(t, 2)
	stop := y.start(nil)
	y.create(cluster("shop", "n1", "n2"))
	y.next("shop-1").succeed()
	y.create(webApp("web"))
	before := await[v1beta1.App](y, "web", v1beta1.AppRunning)
	stop()
	y.jobs = nil
	y.start(nil)
	eventually(y, "the jobs", "+web@shop", y.done)
	y.create(webApp("later", "web"))
	await[v1beta1.App](y, "later", v1beta1.AppRunning)
	equal(y, "the version", get[v1beta1.App](y, "web").ResourceVersion, before.ResourceVersion)
}

func TestDependenciesComeFirstAndLeaveLast(t *testing.T) {
	t.Parallel()
	y := installed(t, 2)
	y.create(webApp("web", "db"))
	awaitConditions(y, "web", "Initialized=DependencyMissing")
	y.mu.Lock()
	y.answers["db"] = app.Report{WaitsAt: v1beta1.AppReady, Reason: "Starting"}
	y.mu.Unlock()
	y.create(webApp("db"))
	awaitConditions(y, "web", "Initialized=Dependency")
	y.answer("db", app.Report{WaitsAt: v1beta1.AppReady, Reason: "Crashing", Failed: true})
	awaitConditions(y, "web", "Initialized=DependencyNotRunning")
	equal(y, "the jobs", y.done(), "+db@shop")
	y.answer("db", app.Report{})
	await[v1beta1.App](y, "web", v1beta1.AppRunning)

	y.answer("web", app.Report{WaitsAt: v1beta1.AppRemoved, Reason: "Removing"})
	remove[v1beta1.App](y, "web")
	remove[v1beta1.App](y, "db")
	awaitConditions(y, "db", "Removed=Needed")
	y.answer("web", app.Report{})
	awaitGone[v1beta1.App](y, "db")
	equal(y, "the jobs", y.done(), "+db@shop +web@shop -web@shop -db@shop")
}

func TestAnAppStaysWithItsClusterAndFollowsItsSelector(t *testing.T) {
	t.Parallel()
	y := installed(t, 4)
	y.create(webApp("bound"))
	await[v1beta1.App](y, "bound", v1beta1.AppRunning)
	other := cluster("other", "n3", "n4")
	other.Labels = map[string]string{"tier": "web"}
	y.create(other)
	y.next("other-1").succeed()

	y.create(webApp("unsure"))
	awaitConditions(y, "unsure", "Initialized=UnknownCluster")
	selecting := webApp("selecting")
	selecting.Spec.ClusterSelector = &metav1.LabelSelector{MatchLabels: other.Labels}
	y.create(selecting)
	await[v1beta1.App](y, "selecting", v1beta1.AppRunning)
	edit(y, "other", func(c *v1beta1.Cluster) { c.Labels = nil })
	awaitConditions(y, "selecting", "Initialized=NoCluster")

	// A slip in the name removes nothing.
	edit(y, "bound", func(a *v1beta1.App) { a.Spec.Cluster = "shopp" })
	awaitConditions(y, "bound", "Initialized=UnknownCluster")
	equal(y, "the jobs", y.done(), "+bound@shop +selecting@other -selecting@other")
}

func TestASuspendedAppIsLeftAlone(t *testing.T) {
	t.Parallel()
	y := installed(t, 2)
	suspended := webApp("web")
	suspended.Spec.Suspend = true
	y.create(suspended)
	await[v1beta1.App](y, "web", v1beta1.AppSuspended)
	equal(y, "the jobs", y.done(), "")
	edit(y, "web", func(a *v1beta1.App) { a.Spec.Suspend, a.Spec.DeletionPolicy = false, v1beta1.AppKeep })
	await[v1beta1.App](y, "web", v1beta1.AppRunning)
	remove[v1beta1.App](y, "web")
	awaitGone[v1beta1.App](y, "web")
	equal(y, "the jobs", y.done(), "+web@shop")
}

func TestAnAppThatClusterctlHasMovedRunsOn(t *testing.T) {
	t.Parallel()
	y := installed(t, 2)
	y.create(webApp("web"))
	await[v1beta1.App](y, "web", v1beta1.AppRunning)
	edit(y, "web", func(a *v1beta1.App) {
		metav1.SetMetaDataAnnotation(&a.ObjectMeta, "clusterctl.cluster.x-k8s.io/delete-for-move", "")
	})
	remove[v1beta1.App](y, "web")
	awaitGone[v1beta1.App](y, "web")
	equal(y, "the jobs", y.done(), "+web@shop")
}

func TestAChangedSecretIsANewRevision(t *testing.T) {
	t.Parallel()
	y := installed(t, 2)
	y.create(&v1beta1.App{ObjectMeta: named("db"), Spec: v1beta1.AppSpec{
		Chart:       &v1beta1.ChartSource{Name: "db", Version: "1.0.0"},
		AppSettings: v1beta1.AppSettings{ValuesFrom: []v1beta1.ValuesSource{{SecretName: "db", Key: "password", Path: "password"}}},
	}})
	awaitConditions(y, "db", "Initialized=Unresolved")
	y.create(&corev1.Secret{ObjectMeta: named("db"), StringData: map[string]string{"password": "first"}})
	await[v1beta1.App](y, "db", v1beta1.AppRunning)
	edit(y, "db", func(s *corev1.Secret) { s.Data["password"] = []byte("second") })
	eventually[any](y, "the password", "second", func() any { return y.lastWish().Values["password"] })
}

func TestAddonsFollowTheirCluster(t *testing.T) {
	t.Parallel()
	y := installed(t, 2)
	edit(y, "shop", func(c *v1beta1.Cluster) {
		c.Spec.Addons = []v1beta1.Addon{{AddonSource: v1beta1.AddonSource{Name: "metrics-server"}}, {AddonSource: v1beta1.AddonSource{Name: "ingress"}}}
	})
	y.create(webApp("web", "ingress"))
	await[v1beta1.App](y, "web", v1beta1.AppRunning)
	await[v1beta1.App](y, "shop.metrics-server", v1beta1.AppRunning)
	edit(y, "shop", func(c *v1beta1.Cluster) { c.Spec.Addons = c.Spec.Addons[1:] })
	awaitGone[v1beta1.App](y, "shop.metrics-server")

	// The cluster is forgotten, and runs on with all that it has.
	remove[v1beta1.Cluster](y, "shop")
	awaitGone[v1beta1.App](y, "shop.ingress")
	remove[v1beta1.App](y, "web")
	awaitGone[v1beta1.App](y, "web")
	equal(y, "the removals", strings.Count(y.done(), " -"), 1)
	equal(y, "the add-on's removal", strings.Contains(y.done(), "-shop.metrics-server@shop"), true)
}

func TestTheAPIRefusesAMisspeltFieldOfAContainer(t *testing.T) {
	t.Parallel()
	y := newYard(t, 0)
	y.create(webApp("web"))
	err := y.api.Patch(t.Context(), webApp("web"), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"containers":[{"name":"web","image":"web:1","arg":["-v"]}]}}`)))
	if err == nil || !strings.Contains(err.Error(), "spec.containers[0].arg") {
		t.Errorf("got %v", err)
	}
}
