package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
)

// verifier passes on a blob of a known size and digest. It holds back the last
// bytes of a wrong one, so that a reader who counts bytes, and never asks for the
// end, cannot take it for whole.
type verifier struct {
	source io.Reader
	digest string
	left   int64
	hash   hash.Hash
	reject func(cause error) error
	err    error
}

func newVerifier(source io.Reader, digest string, size int64, reject func(cause error) error) *verifier {
	return &verifier{source: io.LimitReader(source, size), digest: digest, left: size, hash: sha256.New(), reject: reject}
}

func (v *verifier) Read(p []byte) (int, error) {
	if v.err != nil {
		return 0, v.err
	}
	n, err := v.source.Read(p)
	v.hash.Write(p[:n])
	v.left -= int64(n)
	switch {
	case v.left == 0:
		if got := hex.EncodeToString(v.hash.Sum(nil)); got != v.digest {
			v.err = v.reject(fmt.Errorf("its SHA-256 is %.12s and should be %.12s", got, v.digest))
			return 0, v.err
		}
		v.err = io.EOF
	case errors.Is(err, io.EOF):
		v.err = v.reject(fmt.Errorf("its last %d bytes are missing", v.left))
	default:
		v.err = err
	}
	return n, v.err
}
