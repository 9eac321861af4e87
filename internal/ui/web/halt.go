package web

// halt carries an error up to attempt. A page is a dozen reads of which any failure ends it alike, so they use must, and nothing leaves the package by panic.
type halt struct{ error }

func stop(err error) { panic(halt{err}) }

func check(err error) {
	if err != nil {
		stop(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func attempt(work func()) (err error) {
	defer func() {
		cause := recover()
		if halted, ok := cause.(halt); ok {
			err = halted.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}
