package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	client, queue, ctx := must(NewClientWithResponses(os.Args[1])), os.Args[2], context.Background()
	id, runAt, concurrency := "a", time.Date(2031, 3, 4, 14, 30, 0, 0, time.UTC), 7
	task := NewTask{Id: &id, RunAt: &runAt, Payload: map[string]int{"n": 1}}
	created := must(client.CreateTaskWithResponse(ctx, queue, nil, task))
	patched := must(client.PatchQueueWithResponse(ctx, queue, QueueSettings{Concurrency: &concurrency}))
	fmt.Println(created.JSON201.RunAt.Year(), *patched.JSON200.Concurrency)
}
