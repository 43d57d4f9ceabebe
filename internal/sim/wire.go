package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// encode turns what a handler returned into a reply.
func (c *call) encode(result any) Reply {
	switch result := result.(type) {
	case Reply:
		return result
	case proto.Message:
		body, err := protojson.MarshalOptions{UseEnumNumbers: c.numericEnums()}.Marshal(result)
		if err != nil {
			return apiError(http.StatusInternalServerError, err.Error())
		}
		return marshal(http.StatusOK, json.RawMessage(body)) // protojson varies its spacing
	default:
		return marshal(http.StatusOK, result)
	}
}

func (c *call) numericEnums() bool {
	return strings.Contains(c.Query.Get("$alt"), "enum-encoding=int")
}

// JSON returns a reply whose body is declared to be JSON.
func JSON(status int, body string) Reply {
	return Reply{Status: status, Header: map[string]string{"Content-Type": "application/json; charset=UTF-8"}, Body: body}
}

func marshal(status int, value any) Reply {
	body, err := json.Marshal(value)
	if err != nil {
		return Reply{Status: http.StatusInternalServerError, Body: err.Error()}
	}
	return JSON(status, string(body))
}

type errorInfo struct {
	Type     string            `json:"@type"`
	Reason   string            `json:"reason"`
	Domain   string            `json:"domain"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

var statusNames = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
}

func apiError(code int, message string, details ...errorInfo) Reply {
	type status struct {
		Code    int         `json:"code"`
		Message string      `json:"message"`
		Status  string      `json:"status"`
		Details []errorInfo `json:"details,omitempty"`
	}
	for i := range details {
		details[i].Type = "type.googleapis.com/google.rpc.ErrorInfo"
	}
	return marshal(code, map[string]status{"error": {code, message, statusNames[code], details}})
}

func invalid(message string) Reply {
	return apiError(http.StatusBadRequest, message)
}

func (c *call) notFound() Reply {
	_, name, _ := strings.Cut(c.Path[1:], "/")
	return apiError(http.StatusNotFound, "Resource '"+name+"' was not found")
}

// frontEndError is a page from Google's front end, not from what stands behind it.
func frontEndError(status int) Reply {
	page := fmt.Sprintf("<!DOCTYPE html>\n<html lang=en>\n<title>Error %d (%s)!!1</title>\n<p><b>%[1]d.</b> <ins>That’s an error.</ins>\n",
		status, http.StatusText(status))
	return Reply{Status: status, Header: map[string]string{"Content-Type": "text/html; charset=UTF-8"}, Body: page}
}

// stamp renders a time, and the zero time as absent.
func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339Nano)
}

func protoStamp(at time.Time) *timestamppb.Timestamp {
	if at.IsZero() {
		return nil
	}
	return timestamppb.New(at)
}

func each[T, W any](items []T, render func(T) W) []W {
	rendered := make([]W, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func find[T any](items []*T, match func(*T) bool) *T {
	for _, item := range items {
		if match(item) {
			return item
		}
	}
	return nil
}

func reversed[T any](items []T) []T {
	backward := make([]T, len(items))
	for i, item := range items {
		backward[len(items)-1-i] = item
	}
	return backward
}
