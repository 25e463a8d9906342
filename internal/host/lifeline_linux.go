package host

import (
	"os"
	"runtime"
	"syscall"
)

// lifeline returns the id by which the engine is to tell that the host is alive.
//
// go-plugin looks that id up once a second for each connection. If it is the id of a
// process, each lookup opens a descriptor, which stays open until the engine collects
// garbage. An idle engine does that only every two minutes, so with ten connections it
// would pass a limit of 1,024. The id of a thread passes the same lookup, and the kernel
// opens no descriptor for it.
func lifeline() int {
	ids := make(chan int)
	for {
		go func() {
			runtime.LockOSThread()
			ids <- syscall.Gettid()
			select {} // the thread lasts as long as the process
		}()
		id := <-ids
		if id == os.Getpid() {
			continue // that is the main thread, which stands for the process
		}
		if !answersEngine(id) {
			return os.Getpid() // a sandbox that imitates Linux may treat threads otherwise
		}
		return id
	}
}

// answersEngine looks the id up as go-plugin does.
func answersEngine(id int) bool {
	found, err := os.FindProcess(id)
	return err == nil && found.Signal(syscall.Signal(0)) == nil
}
