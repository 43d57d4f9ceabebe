package mongodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const private = "ada@example.com"

func newInspectedShop(t *testing.T) *shop {
	t.Helper()
	s := newShop(t)
	s.insert("orders", bson.M{"at": s.Now, "shop": 1, "email": private, "lines": bson.A{bson.M{"price": 4711}}}, bson.M{"at": "today", "email": private})
	s.insert("runs", bson.M{"outcome": "timed out"})
	s.index("at", `, "expireAfterSeconds": 86400`)
	s.Declare(s.entry(watched + ", inspect_values: [runs]"))
	return s
}

func on(collection, arguments string) string {
	return fmt.Sprintf(`{"store": "db", "collection": %q %s}`, collection, arguments)
}

func TestToolsShowValuesOnlyWhereOpened(t *testing.T) {
	t.Parallel()
	s := newInspectedShop(t)
	for _, c := range []struct{ tool, arguments, want string }{
		{"mongodb_find", on("runs", ""), "timed out"},
		{"mongodb_aggregate", on("runs", `, "pipeline": [{"$sortByCount": "$outcome"}]`), "timed out"},
		{"mongodb_find", on("orders", `, "filter": {"shop": 1}, "sort": {"at": -1}`), `"lines":[{"price":"<int>"}]`},
		{"mongodb_find", on("orders", `, "filter": "{\"shop\": 1}"`), "documents: 1"},
		{"mongodb_count", on("orders", `, "filter": {"at": {"$gt": {"$date": "2020-01-01T00:00:00Z"}}}`), "1 document"},
		{"mongodb_explain", on("orders", `, "sort": {"at": 1}`), "IXSCAN"},
		{"mongodb_schema", on("orders", ""), `"date": 1`},
		{"mongodb_indexes", on("orders", ""), "counted_since"},
		{"mongodb_collections", `{"store": "db"}`, `"runs": "collection"`},
		{"mongodb_stats", `{"store": "db"}`, `"records": 2`},
		{"read_guide", `{"store": "db"}`, "Retention"},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$count": "n"}]`), `{"n":2}`},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$sortByCount": {"$type": "$at"}}]`), `{"_id":"date","count":1}`},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$group": {"_id": "$email", "n": {"$sum": 1}}}]`), `{"_id":"<string>","n":2}`},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$unwind": "$lines"}, {"$group": {"_id": 1, "n": {"$sum": "$lines.price"}}}]`), `"n":"<int>"`},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$group": {"_id": "$email", "n": {"$sum": 1}}}, {"$set": {"n": "$_id"}}]`), `"n":"<string>"`},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$project": {"n": {"$toInt": "$email"}}}]`), "ConversionFailure"},
		{"mongodb_find", on("orders", `, "projection": {"o": {"$arrayToObject": [[["$email", 1]]]}}`), "values into names"},
		{"mongodb_aggregate", on("orders", `, "pipeline": [{"$unwind": "$lines"}, {"$project": {"n": {"$range": [0, "$lines.price"]}}}, {"$unwind": "$n"}, {"$count": "n"}]`), "values into names or counts"},
		{"mongodb_find", on("orders", `, "projection": {"o": {"$convert": {"input": "$email", "to": "object"}}}`), "values into names"},
		{"mongodb_aggregate", on("runs", `, "pipeline": [{"$unionWith": "orders"}]`), `"email":"<string>"`},
		{"mongodb_aggregate", on("runs", `, "pipeline": [{"$facet": {"a": [{"$lookup": {"from": "orders", "pipeline": [], "as": "o"}}]}}]`), `"email":"<string>"`},
		{"mongodb_aggregate", on("runs", `, "pipeline": [{"$lookup": {"from": {"db": "config", "coll": "runs"}, "pipeline": [], "as": "o"}}]`), "only a collection of this database"},
		{"mongodb_count", on("order", ""), "no such collection"},
		{"mongodb_find", on("runs", `, "filter": []`), "wrong shape"},
		{"mongodb_stats", `{"store": "other"}`, "only these stores of the manifest: db"},
	} {
		if result := s.WantCall(c.tool, c.arguments, c.want); strings.Contains(result, private) || strings.Contains(result, ":4711") {
			t.Errorf("%s(%s) shows a value: %s", c.tool, c.arguments, result)
		}
	}
}

// The server's profiler is the witness. It misses refused commands, so the user is one who may write.
func TestNothingIsWritten(t *testing.T) {
	t.Parallel()
	s := newInspectedShop(t)
	s.command(s.db, `{"profile": 2}`)

	const code = `{"$function": {"body": "function() { return 1 }", "args": [], "lang": "js"}}`
	stages := []string{
		`{"$out": "copy"}`, `{"$merge": {"into": "copy"}}`, `{"\u0024out": "copy"}`, `{"$match": {}, "$out": "copy"}`,
		`{"$match": {"$or": [{"$where": "true"}]}}`, `{"$set": {"a": [[` + code + `]]}}`, `{"$match": {"a": {"$code": "1"}}}`,
		`{"$group": {"_id": 1, "a": {"$accumulator": {}}}}`, `{"$currentOp": {}}`,
	}
	for _, stage := range stages {
		for _, nest := range []string{"%s", `{"$facet": {"a": [%s]}}`, `{"$unionWith": {"coll": "runs", "pipeline": [{"$lookup": {"from": "runs", "as": "r", "pipeline": [%s]}}]}}`} {
			s.WantCall("mongodb_aggregate", on("runs", `, "pipeline": [`+fmt.Sprintf(nest, stage)+"]"), "nothing was sent")
		}
	}
	for _, tool := range []string{"mongodb_find", "mongodb_count", "mongodb_explain"} {
		s.WantCall(tool, on("runs", `, "filter": {"$expr": `+code+"}"), "nothing was sent")
		s.WantCall(tool, on("runs", ""))
	}
	s.WantCall("mongodb_aggregate", on("runs", `, "pipeline": []`), "timed out")
	s.check(watched).Want("store:db", "LIVE")

	cursor, err := s.db.Collection("system.profile").Find(t.Context(), bson.M{"appName": "cloud-checkup"})
	s.must(nil, err)
	var seen []struct{ Command bson.Raw }
	s.must(nil, cursor.All(t.Context(), &seen))
	if len(seen) < 10 {
		t.Fatalf("the profiler saw only %d commands", len(seen))
	}
	for _, entry := range seen {
		name, text := entry.Command.Index(0).Key(), entry.Command.String()
		harmful := slices.ContainsFunc([]string{"$out", "$merge", "$where", "$function", "$accumulator", "$code"}, func(word string) bool { return strings.Contains(text, word) })
		if harmful || !slices.Contains([]string{"aggregate", "count", "dbStats", "explain", "find", "listCollections", "listIndexes"}, name) {
			t.Errorf("the server was sent %s", text)
		}
		if !strings.Contains(text, "maxTimeMS") {
			t.Errorf("no time limit on %s", text)
		}
	}
}
