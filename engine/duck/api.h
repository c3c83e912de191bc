// The few calls of duckdb.h that the Go bindings lack. Their library links them in.
#include <stdint.h>

// Go passes this on whole and reads none of it, so only its size matters. layout.go checks that.
typedef struct {
	uint64_t counts[3];
	void *pointers[3];
} duckdb_result;

int duckdb_pending_prepared_streaming(void *statement, void **pending);
void *duckdb_fetch_chunk(duckdb_result result);
void duckdb_unsafe_vector_assign_string_element_len(void *vector, uint64_t row, const char *text, uint64_t size);
