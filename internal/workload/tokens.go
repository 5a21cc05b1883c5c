package workload

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"
	tokenapi "k8s.io/cluster-bootstrap/token/api"
	tokenutil "k8s.io/cluster-bootstrap/token/util"
)

const (
	// joinGroup is the one that kubeadm allows to ask for a node's certificate.
	joinGroup  = "system:bootstrappers:kubeadm:default-node-token"
	tokenLabel = "boatyard.io/join-token"
)

// NewToken makes a bootstrap token, which is worth nothing until it is issued.
func NewToken() (string, error) { return tokenutil.GenerateBootstrapToken() }

// IssueToken lets nodes join with token, until ttl has passed or it is revoked.
func (c *Cluster) IssueToken(ctx context.Context, token string, ttl time.Duration) error {
	if !tokenutil.IsValidBootstrapToken(token) {
		return errors.New("the join token does not have the form of a bootstrap token")
	}
	id, secret, _ := strings.Cut(token, ".")
	return apply(ctx, "the join token", c.client.CoreV1().Secrets(namespace).Apply,
		core.Secret(tokenutil.BootstrapTokenSecretName(id), namespace).
			WithLabels(managed()).WithLabels(map[string]string{tokenLabel: "true"}).
			WithType(tokenapi.SecretTypeBootstrapToken).
			WithData(map[string][]byte{
				tokenapi.BootstrapTokenIDKey:               []byte(id),
				tokenapi.BootstrapTokenSecretKey:           []byte(secret),
				tokenapi.BootstrapTokenDescriptionKey:      []byte("Lets nodes join during one run of Boatyard."),
				tokenapi.BootstrapTokenExpirationKey:       []byte(time.Now().Add(ttl).UTC().Format(time.RFC3339)),
				tokenapi.BootstrapTokenUsageAuthentication: []byte("true"),
				tokenapi.BootstrapTokenExtraGroupsKey:      []byte(joinGroup),
			}))
}

// RevokeTokens deletes every token that Boatyard issued, in this run or an earlier one.
func (c *Cluster) RevokeTokens(ctx context.Context) error {
	secrets := c.client.CoreV1().Secrets(namespace)
	err := retry(ctx, transient, func() error {
		issued, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: tokenLabel})
		if err != nil {
			return err
		}
		for _, secret := range issued.Items {
			if err := ignoreNotFound(secrets.Delete(ctx, secret.Name, metav1.DeleteOptions{})); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("revoke the join tokens: %w", err)
	}
	return nil
}
