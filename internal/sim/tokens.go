package sim

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

// tokenKind is the text around the random part of a token.
type tokenKind struct{ prefix, suffix string }

var (
	accessToken = tokenKind{prefix: "ya29.sim"}
	idToken     = tokenKind{prefix: "eyJhbGciOiJSUzI1NiJ9.eyJzaW0i", suffix: ".c2ltdWxhdGVkLXNpZ25hdHVyZQ"}
)

type login struct {
	account string
	email   string // what tokeninfo says
	secret  string // the random part of its current tokens
	revoked bool
}

type logins struct {
	mu         sync.Mutex
	byAccount  map[string]*login
	bySecret   map[string]*login // expired secrets too
	gcloudDirs []string
}

// Token returns the account's access token, which is the same until it expires.
func (c *Cloud) Token(account string) string { return c.logins.token(account, accessToken) }

// IDToken returns the account's ID token, which private services ask for.
func (c *Cloud) IDToken(account string) string { return c.logins.token(account, idToken) }

// ExpireTokens ends the account's present tokens. New ones can be minted.
func (c *Cloud) ExpireTokens(account string) { c.logins.edit(account, c.logins.renew) }

// Revoke ends the account's login: no token works, and gcloud mints none.
func (c *Cloud) Revoke(account string) {
	c.logins.edit(account, func(l *login) { l.revoked = true })
}

// SetTokenEmail makes tokeninfo name someone else for the account's tokens or,
// with "", no one.
func (c *Cloud) SetTokenEmail(account, email string) {
	c.logins.edit(account, func(l *login) { l.email = email })
}

func (s *logins) token(account string, kind tokenKind) (token string) {
	s.edit(account, func(l *login) { token = kind.prefix + l.secret + kind.suffix })
	return token
}

// edit changes an account's login, which it makes if there is none.
func (s *logins) edit(account string, change func(*login)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byAccount == nil {
		s.byAccount, s.bySecret = map[string]*login{}, map[string]*login{}
	}
	l := s.byAccount[account]
	if l == nil {
		l = &login{account: account}
		s.byAccount[account] = l
	}
	before := *l
	if l.secret == "" {
		l.email = account
		s.renew(l)
	}
	if change(l); *l != before {
		for _, dir := range s.gcloudDirs {
			_ = s.publish(dir) // fails only if the stand-in has been removed
		}
	}
}

func (s *logins) renew(l *login) {
	l.secret = rand.Text() + rand.Text()
	s.bySecret[l.secret] = l
}

// holder returns the login that a token is good for, or the reason for a 401.
func (s *logins) holder(token string, kind tokenKind) (holder login, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	secret := strings.TrimSuffix(strings.TrimPrefix(token, kind.prefix), kind.suffix)
	switch l := s.bySecret[secret]; {
	case token == "":
		return login{}, "CREDENTIALS_MISSING"
	case l == nil || token != kind.prefix+secret+kind.suffix:
		return login{}, "ACCESS_TOKEN_TYPE_UNSUPPORTED"
	case l.revoked || l.secret != secret:
		return login{}, "ACCESS_TOKEN_EXPIRED"
	default:
		return *l, ""
	}
}

func tokenInfoRoutes() []route {
	return []route{one(TokenInfo, "POST (?:/|/tokeninfo)?", "", describeToken)}
}

func describeToken(c *call) any {
	const lifetime = 3500 * time.Second
	form, _ := url.ParseQuery(c.Body) // a bad form has no token
	holder, reason := c.cloud.logins.holder(form.Get("access_token"), accessToken)
	if reason != "" {
		return JSON(http.StatusBadRequest, `{"error":"invalid_token","error_description":"Invalid Value"}`)
	}
	client := gcloudProject + ".apps.googleusercontent.com"
	info := map[string]string{
		"azp": client, "aud": client, "sub": "108000000000000000001",
		"scope":      "https://www.googleapis.com/auth/cloud-platform",
		"exp":        strconv.FormatInt(time.Now().Add(lifetime).Unix(), 10),
		"expires_in": strconv.Itoa(int(lifetime.Seconds())),
	}
	if holder.email != "" {
		info["scope"] += " https://www.googleapis.com/auth/userinfo.email openid"
		info["email"], info["email_verified"] = holder.email, "true"
	}
	return info
}
