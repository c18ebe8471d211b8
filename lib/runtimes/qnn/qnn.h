/* The profiling table of Qualcomm's QNN, as ONNX Runtime's provider and qnn-profile-viewer write
 * it.
 *
 * reader.c makes a timed site of each node's row, and backend.c finds the nodes by their names. */
#ifndef DHI_QNN_QNN_H
#define DHI_QNN_QNN_H

#define DHI_QNN "QNN"

/* It follows a node's name and a colon or a space, as in "conv_1:OpId_17 (cycles)". */
#define DHI_QNN_NUMBER "OpId_"

#endif
