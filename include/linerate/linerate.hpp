#pragma once

// The whole library, with no vendor header. <linerate/cuda.hpp> and <linerate/opencl.hpp> add the
// functions that make views of a back end's handles. These headers need only C++17.

#include <linerate/blocks.hpp>
#include <linerate/copy_blocks.hpp>
#include <linerate/error.hpp>
#include <linerate/host_buffer.hpp>
#include <linerate/pipeline.hpp>
#include <linerate/stage.hpp>
#include <linerate/transfer.hpp>
#include <linerate/transpose.hpp>
#include <linerate/views.hpp>
