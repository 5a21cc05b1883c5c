package custody

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/front"
	"boatyard.io/boatyard/internal/steps"
)

const (
	// Name is that of the record's ConfigMap, in [front.AccessNamespace].
	Name = "move"
	// recordKey carries the format's version.
	recordKey = "move.v1.json"
)

// Stage is how far a move has got at one API.
type Stage string

// The source goes through the first four in order. The target is Arriving until it takes over.
const (
	// Stopping has the controllers stop. They may still write.
	Stopping Stage = "Stopping"
	// Leaving allows no change, while the objects are copied.
	Leaving Stage = "Leaving"
	// Left is the point of no return: the target has everything, and the source is being emptied.
	Left Stage = "Left"
	// Gone stays, so that nobody takes the empty API for a new one.
	Gone Stage = "Gone"

	Arriving Stage = "Arriving"
)

// Record describes a move. The zero Stage stands for no record.
type Record struct {
	Stage Stage `json:"stage"`
	// ID is the same at both ends.
	ID   string `json:"id"`
	Peer Peer   `json:"peer"`
	// Before is the record that an arrival has replaced, for a cancel to put back.
	Before *Record `json:"before,omitempty"`

	version string
}

// Peer is the API at the other end.
type Peer struct {
	// UID is that of its default namespace, which lasts as long as the API does.
	UID types.UID `json:"uid"`
	// Name is for messages.
	Name string `json:"name"`
}

func configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: front.AccessNamespace, Name: Name}}
}

// Read must not be given a cache.
func Read(ctx context.Context, api client.Reader) (record Record, _ error) {
	stored := configMap()
	if err := api.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil {
		return record, client.IgnoreNotFound(err)
	}
	if json.Unmarshal([]byte(stored.Data[recordKey]), &record) != nil || record.Stage == "" {
		return record, fault.New("the ConfigMap %s in the namespace %s is in a format that this Boatyard does not know", Name, front.AccessNamespace).
			WithFix("use the newer boatyard that wrote it")
	}
	record.version = stored.ResourceVersion
	return record, nil
}

// Become stores next in place of r, unless somebody has changed the record since r was read.
func (r *Record) Become(ctx context.Context, api client.Client, next Record) error {
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	stored := configMap()
	stored.ResourceVersion, stored.Data = r.version, map[string]string{recordKey: string(data)}
	switch {
	case next.Stage == "":
		err = api.Delete(ctx, stored, client.Preconditions{ResourceVersion: &r.version})
		stored.ResourceVersion = ""
	case r.version != "":
		err = api.Update(ctx, stored)
	default:
		if err = front.EnsureNamespace(ctx, api, front.AccessNamespace); err == nil {
			err = api.Create(ctx, stored)
		}
	}
	if steps.LostRace(err) {
		return fault.New("another move is under way").WithFix("let it end, then run the command again")
	}
	if err == nil {
		*r, r.version = next, stored.ResourceVersion
	}
	return err
}

// Refusal says why this API cannot be worked with, and is nil if it can.
func (r Record) Refusal() error {
	const finish = `run the same "boatyard move" again to finish it`
	switch r.Stage {
	case "":
		return nil
	case Gone:
		return fault.New("Boatyard's state has moved to %s", r.Peer.Name).WithFix("work with it there: --kubeconfig leads to a cluster, and --data-dir to a folder")
	case Left:
		return fault.New("Boatyard's state is moving to %s", r.Peer.Name).WithFix(finish)
	case Arriving:
		return fault.New("Boatyard's state is moving here from %s", r.Peer.Name).WithFix(finish + ", or with --cancel")
	}
	return fault.New("Boatyard's state is moving to %s", r.Peer.Name).WithFix(finish + ", or with --cancel")
}
