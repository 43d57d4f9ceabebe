package sim

import (
	"encoding/json"
	"net/http"
)

// Credentials returns an Application Default Credentials file for the account,
// whose tokens this cloud mints. Unlike WriteGcloud, it needs no child program.
func (c *Cloud) Credentials(account string) ([]byte, error) {
	tokenURL, err := c.listen(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"access_token": c.Token(account), "id_token": c.IDToken(account)})
	}, nil)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]string{"type": "authorized_user", "refresh_token": "simulated", "token_uri": tokenURL})
}
