// Package belfry makes one call to Belfry's API.
package belfry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// Object is a JSON object.
type Object = map[string]any

// The timeout is longer than a take waits.
var client = http.Client{Timeout: 30 * time.Second}

// Post sends body as JSON, and decodes the answer into reply.
func Post(path string, body Object, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	url := cmp.Or(os.Getenv("BELFRY_URL"), "http://localhost:8080") + path
	request, err := http.NewRequest("POST", url, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	if key := os.Getenv("BELFRY_API_KEY"); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		problem, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s", response.Status, problem)
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
