// Package sealing encrypts the few secrets that must be read back, with a key that is not in the database.
package sealing

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const minKeyLength = 32

// Key seals and opens secrets.
type Key struct{ aead cipher.AEAD }

// NewKey returns the key that a long random text stands for.
func NewKey(text string) (*Key, error) {
	if text = strings.TrimSpace(text); len(text) < minKeyLength {
		return nil, fmt.Errorf("the secret key must have at least %d random characters", minKeyLength)
	}
	hash := sha256.Sum256([]byte(text))
	block, err := aes.NewCipher(hash[:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{aead}, err
}

// KeyFile returns the key in a file, first making one if there is none.
func KeyFile(path string) (*Key, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading the secret key: %w", err)
	}
	return NewKey(string(text))
}

// create links a finished file into place, so that processes which start together agree on one key.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-")
	if err != nil {
		return err
	}
	_, err = file.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		if err = os.Link(file.Name(), path); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(file.Name()))
}

// Seal encrypts a secret.
func (k *Key) Seal(secret []byte) []byte { return k.aead.Seal(nil, nil, secret, nil) }

// Open decrypts what Seal made.
func (k *Key) Open(sealed []byte) ([]byte, error) {
	secret, err := k.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, errors.New("a stored secret was sealed with another key; every server needs the same secret.key, or the same TRONCO_SECRET_KEY")
	}
	return secret, nil
}
