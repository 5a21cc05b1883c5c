package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/front"
	"boatyard.io/boatyard/internal/steps"
)

const (
	accountsSecret = "accounts"
	// accountsKey carries the format's version.
	accountsKey = "accounts.v1.json"
)

// Store keeps the accounts and the audit record.
type Store struct {
	api client.Client
	now func() time.Time
	// hashing holds a slot for each password that is being hashed, and queued for each that waits.
	hashing, queued chan struct{}
	// writing spares the writers of one process from conflicts with each other.
	writing sync.Mutex
}

// NewStore reads through api at each request, so that a removal counts at once. Give it no cache.
func NewStore(api client.Client) *Store {
	return &Store{api: api, now: time.Now, hashing: make(chan struct{}, hashesAtOnce), queued: make(chan struct{}, hashesQueued)}
}

// accounts is all that decides who gets in. It is one Secret, so that one write removes a user
// with their sessions and tokens, and two replicas cannot each remove the other's last admin.
// The limits on its lists keep it well below a Secret's size.
type accounts struct {
	Users  []account     `json:"users"`
	Tokens []storedToken `json:"tokens"`
	Links  []pass        `json:"links"`
}

// pass is a secret that lets its bearer in for a time.
type pass struct {
	Digest  string    `json:"digest"`
	Expires time.Time `json:"expires"`
}

func (s *Store) newPass(lifetime time.Duration) (secret string, p pass) {
	secret = rand.Text()
	return secret, pass{Digest: digest(secret), Expires: s.stamp().Add(lifetime)}
}

// stamp is the time as it is stored.
func (s *Store) stamp() time.Time { return s.now().UTC().Truncate(time.Second) }

// digest needs no salt and no slow hash: what it is given is random, and too long to guess.
// For the same reason the time that it takes to compare two digests gives nothing away.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawStdEncoding.EncodeToString(sum[:])
}

func holds(passes []pass, digest string) bool {
	return slices.ContainsFunc(passes, func(p pass) bool { return p.Digest == digest })
}

// keepLast appends to a list whose oldest items give way.
func keepLast(passes []pass, p pass, most int) []pass {
	return append(passes[max(0, len(passes)+1-most):], p)
}

// load leaves out the sessions and links that have expired.
func (s *Store) load(ctx context.Context) (*accounts, *corev1.Secret, error) {
	a, secret := &accounts{}, &corev1.Secret{ObjectMeta: named(accountsSecret)}
	if err := s.api.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
		return a, secret, client.IgnoreNotFound(err)
	}
	if err := decode("the Secret "+accountsSecret, secret.Data[accountsKey], a); err != nil {
		return nil, nil, err
	}
	expired := func(p pass) bool { return !s.now().Before(p.Expires) }
	a.Links = slices.DeleteFunc(a.Links, expired)
	for i := range a.Users {
		a.Users[i].Sessions = slices.DeleteFunc(a.Users[i].Sessions, expired)
	}
	return a, secret, nil
}

// edit may call change more than once, each time on the latest accounts.
func (s *Store) edit(ctx context.Context, change func(*accounts) error) error {
	return s.contend(func() error {
		a, secret, err := s.load(ctx)
		if err != nil {
			return err
		}
		if err := change(a); err != nil {
			return err
		}
		data, err := json.Marshal(a)
		if err != nil {
			return err
		}
		secret.Data = map[string][]byte{accountsKey: data}
		return s.save(ctx, secret)
	})
}

// contend repeats a read and a write until no other process has come between the two.
func (s *Store) contend(attempt func() error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return retry.OnError(wait.Backoff{Steps: 50, Duration: 10 * time.Millisecond, Jitter: 4}, steps.LostRace, attempt)
}

func (s *Store) save(ctx context.Context, object client.Object) error {
	if object.GetResourceVersion() != "" {
		return s.api.Update(ctx, object)
	}
	if err := front.EnsureNamespace(ctx, s.api, front.AccessNamespace); err != nil {
		return err
	}
	return s.api.Create(ctx, object)
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: front.AccessNamespace, Name: name}
}

// decode fails for a record that lacks this version's key, which must not pass for an empty one.
func decode[T any](what string, data []byte, into *T) error {
	what = fmt.Sprintf("%s in the namespace %s", what, front.AccessNamespace)
	if len(data) == 0 {
		return fault.New("%s is in a format that this Boatyard does not know", what).WithFix("use the newer boatyard that wrote it")
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fault.New("%s is damaged: %w", what, err).WithFix("restore the data folder from a backup, or delete that object with kubectl")
	}
	return nil
}
