package validate

import (
	"bytes"
	"errors"
	"maps"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/api/v1beta1"
)

var data = field.NewPath("data")

// SecretData gives a Secret's values as the API would store them: stringData over data.
func SecretData(secret *corev1.Secret) map[string][]byte {
	values := map[string][]byte{}
	maps.Copy(values, secret.Data)
	for key, value := range secret.StringData {
		values[key] = []byte(value)
	}
	return values
}

func (r *report) secret(secret *corev1.Secret) {
	values := SecretData(secret)
	r.data(values)
	for _, key := range []string{v1beta1.SecretPassword, v1beta1.SecretSudoPassword, v1beta1.SecretPassphrase} {
		if bytes.HasSuffix(values[key], []byte("\n")) {
			r.notice(data.Key(key), "the value ends in a line break, which counts as part of it").
				fix(`if that is a mistake, write it on one line under stringData, or encode it with "printf %%s" instead of "echo"`)
		}
	}
	if key := values[v1beta1.SecretPrivateKey]; len(key) > 0 {
		r.privateKey(key, values[v1beta1.SecretPassphrase])
	}
}

func (r *report) privateKey(key, passphrase []byte) {
	at := data.Key(v1beta1.SecretPrivateKey)
	_, err := ssh.ParsePrivateKey(key)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if len(passphrase) == 0 {
			r.refuse(at, "the key is encrypted").fix("add the key %s to the Secret", v1beta1.SecretPassphrase)
		} else if _, err := ssh.ParsePrivateKeyWithPassphrase(key, passphrase); err != nil {
			r.refuse(data.Key(v1beta1.SecretPassphrase), "it does not unlock %s", v1beta1.SecretPrivateKey).fix("correct the passphrase")
		}
	} else if err != nil {
		r.refuse(at, "it is not a private SSH key").
			fix(`give the content of the key's file, from its BEGIN line to its END line, as a block after "|"`)
	}
}

func (r *report) configMap(configMap *corev1.ConfigMap) {
	values := map[string][]byte{}
	maps.Copy(values, configMap.BinaryData)
	for _, key := range sortedKeys(configMap.Data) {
		if _, twice := values[key]; twice {
			r.refuse(data.Key(key), "the key is in binaryData too").fix("remove one")
		}
		values[key] = []byte(configMap.Data[key])
	}
	r.data(values)
}

// data does not quote a bad key: a slip in the YAML turns a value into one.
func (r *report) data(values map[string][]byte) {
	size, badKey := 0, false
	for key, value := range values {
		size += len(value)
		badKey = badKey || len(validation.IsConfigMapKey(key)) > 0
	}
	if badKey {
		r.refuse(data, "a key is not valid").fix("use letters, digits, dashes, underscores and dots in keys")
	}
	if size > MaxObjectBytes {
		r.refuse(data, "it is larger than %d MiB", MaxObjectBytes>>20).fix("split it into several objects")
	}
}
