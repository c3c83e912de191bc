#include "textflag.h"

// SPREAD fills a vector with the low byte of AX.
#define SPREAD(x, y) VMOVD AX, x; VPBROADCASTB x, y

// MASKS sets a bit of stops for each of 32 bytes that is a stop, and of signs for each that is no delimiter.
#define MASKS(at, stops, signs) \
	VMOVDQU   at(SI)(DX*1), Y4; \
	VPCMPEQB  Y4, Y1, Y5;       \
	VPCMPEQB  Y4, Y2, Y6;       \
	VPCMPEQB  Y4, Y3, Y7;       \
	VPCMPEQB  Y4, Y0, Y4;       \
	VPOR      Y5, Y6, Y5;       \
	VPOR      Y5, Y7, Y5;       \
	VPOR      Y5, Y4, Y4;       \
	VPMOVMSKB Y4, stops;        \
	VPMOVMSKB Y5, signs

// SIGN takes the lowest bit off BX, and stores the index that its stop will have.
#define SIGN(at) \
	BLSMSKQ BX, CX;            \
	ANDQ    AX, CX;            \
	POPCNTQ CX, CX;            \
	LEAL    -1(R9)(CX*1), CX;  \
	MOVL    CX, at(R12);       \
	BLSRQ   BX, BX

// OFFSET takes the lowest bit off AX, and stores its offset.
#define OFFSET(at) \
	TZCNTQ AX, CX;      \
	ADDL   DX, CX;      \
	MOVL   CX, at(R12); \
	BLSRQ  AX, AX

// func addChunks(text []byte, from int, delimiter byte, offsets, signs []uint32) (offsetCount, signCount int)
//
// Bits are stored several at a time, whether or not there are that many, since a branch for each would be mispredicted.
TEXT ·addChunks(SB), NOSPLIT, $0-104
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), DI
	MOVQ    from+24(FP), DX
	MOVQ    offsets_base+40(FP), R8
	MOVQ    offsets_len+48(FP), R9
	MOVQ    signs_base+64(FP), R10
	MOVQ    signs_len+72(FP), R11
	MOVBLZX delimiter+32(FP), AX
	SPREAD(X0, Y0)
	MOVL    $0x22, AX // quote
	SPREAD(X1, Y1)
	MOVL    $0x0a, AX // line feed
	SPREAD(X2, Y2)
	MOVL    $0x0d, AX // carriage return
	SPREAD(X3, Y3)
	JMP     more

chunk:
	MASKS(0, AX, BX)
	MASKS(32, CX, R12)
	SHLQ $32, CX
	SHLQ $32, R12
	ORQ  CX, AX
	ORQ  R12, BX

	LEAQ    (R10)(R11*4), R12
	POPCNTQ BX, CX
	ADDQ    CX, R11

sign:
	SIGN(0)
	SIGN(4)
	LEAQ 8(R12), R12
	JNZ  sign

	LEAQ    (R8)(R9*4), R12
	POPCNTQ AX, CX
	ADDQ    CX, R9

offset:
	OFFSET(0)
	OFFSET(4)
	OFFSET(8)
	OFFSET(12)
	OFFSET(16)
	OFFSET(20)
	OFFSET(24)
	OFFSET(28)
	LEAQ 32(R12), R12
	JNZ  offset

	ADDQ $64, DX

more:
	CMPQ DX, DI
	JLT  chunk
	VZEROUPPER
	MOVQ R9, offsetCount+88(FP)
	MOVQ R11, signCount+96(FP)
	RET
