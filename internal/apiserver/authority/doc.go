// Package authority is the certificate authority of the embedded API. It has
// nothing to do with the PKI of the clusters that Boatyard installs.
package authority
