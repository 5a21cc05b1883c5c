package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// Digest is a short, stable fingerprint of plain data.
func Digest[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("protocol.Digest takes plain data, not %T: %v", value, err))
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
