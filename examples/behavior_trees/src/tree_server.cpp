// An action server that runs one behaviour tree at a time. The adapter sends it steps.

#include <behaviortree_cpp/bt_factory.h>

#include <behavior_trees/action/run_tree.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

using namespace std::chrono_literals;
using RunTree = behavior_trees::action::RunTree;
using Goal = rclcpp_action::ServerGoalHandle<RunTree>;

class TreeServer : public rclcpp::Node
{
public:
  TreeServer() : Node("tree_server")
  {
    // Register your own leaves here.
    factory_.registerSimpleAction("Say", [this](BT::TreeNode & leaf) {
      RCLCPP_INFO(get_logger(), "%s", leaf.getInput<std::string>("text").value().c_str());
      return BT::NodeStatus::SUCCESS;
    }, {BT::InputPort<std::string>("text")});
    factory_.registerBehaviorTreeFromFile(declare_parameter<std::string>("trees"));

    server_ = rclcpp_action::create_server<RunTree>(this, "run_tree",
      [this](auto, auto) {
        return goal_ ? rclcpp_action::GoalResponse::REJECT : rclcpp_action::GoalResponse::ACCEPT_AND_EXECUTE;
      },
      [](auto) { return rclcpp_action::CancelResponse::ACCEPT; },
      [this](std::shared_ptr<Goal> goal) { goal_ = goal; });
    timer_ = create_wall_timer(50ms, [this] { tick(); });
  }

private:
  void tick()
  {
    if (!goal_) return;
    if (goal_->is_canceling()) return end(false, "it was halted");
    try {
      if (!tree_) plant();
      const auto status = tree_->tickOnce();
      if (status != BT::NodeStatus::RUNNING) {
        end(status == BT::NodeStatus::SUCCESS, "the tree returned " + BT::toStr(status));
      }
    } catch (const std::exception & error) {
      end(false, error.what());
    }
  }

  void plant()
  {
    const auto request = goal_->get_goal();
    const auto blackboard = BT::Blackboard::create();
    for (size_t place = 0; place < request->arguments.size(); ++place) {
      blackboard->set("arg" + std::to_string(place), request->arguments[place]);
    }
    tree_ = std::make_unique<BT::Tree>(factory_.createTree(request->tree, blackboard));
  }

  // The tree is halted first: to the monitor, a result means that the robot stands still.
  void end(bool success, const std::string & message)
  {
    if (tree_) tree_->haltTree();
    tree_.reset();
    const auto result = std::make_shared<RunTree::Result>();
    result->success = success;
    result->message = message;
    if (success) goal_->succeed(result);
    else if (goal_->is_canceling()) goal_->canceled(result);
    else goal_->abort(result);
    goal_.reset();
  }

  BT::BehaviorTreeFactory factory_;
  std::unique_ptr<BT::Tree> tree_;
  std::shared_ptr<Goal> goal_;
  rclcpp_action::Server<RunTree>::SharedPtr server_;
  rclcpp::TimerBase::SharedPtr timer_;
};

int main(int argc, char ** argv)
{
  rclcpp::init(argc, argv);
  rclcpp::spin(std::make_shared<TreeServer>());
  rclcpp::shutdown();
}
