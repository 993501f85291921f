// Package trust holds the test that compares every form of random kernels: the plain function, the interpreter after
// each pass, the portable Go, AVX2, AVX-512 where the processor has it, and NEON under qemu-aarch64. It needs Linux on amd64.
//
// The test writes a batch of kernels to a module of its own, compiles them, and builds a program
// for each architecture, which package driver controls. Without flags it tries one batch and the kernels in testdata.
// For a long run:
//
//	go test ./cmd/kernelgen/internal/trust -run Random -v -timeout 0 -from 1000 -kernels 10000
//
// A failure names the kernel after its seed. To study k1234, keep its module:
//
//	go test ./cmd/kernelgen/internal/trust -run Random -from 1234 -kernels 1 -keep /tmp/study
//
// A smaller -size gives shorter kernels, among which the same fault is easier to read. Or copy the file to testdata, cut
// it down there, and run -run Saved/k1234. Once the fault is mended, name the kernel for what it shows and leave it there.
package trust
